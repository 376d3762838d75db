package acp

import (
	"context"
	"encoding/base64"
	"net/url"
	"strings"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/llm"
)

// editor is the other end of the connection.
type editor interface {
	SessionUpdate(context.Context, sdk.SessionNotification) error
	RequestPermission(context.Context, sdk.RequestPermissionRequest) (sdk.RequestPermissionResponse, error)
	CreateElicitation(context.Context, sdk.CreateElicitationRequest) (sdk.CreateElicitationResponse, error)
}

// view shows one conversation in the editor.
type view struct {
	editor    editor
	workspace string
	// notices is set if the editor can show notices outside the reply.
	notices bool
	// forms is set if the editor can ask the user a question.
	forms bool

	mu sync.Mutex
	// id is empty until the editor knows the session. Until then, updates are held.
	id    sdk.SessionId
	held  []sdk.SessionUpdate
	calls map[string]*call
	// midReply is set when the last update was a part of a reply.
	midReply bool
	// lastResult is the result of the last call, if it succeeded and no reply has
	// followed.
	lastResult string
}

// attach sends the held updates, and lets later ones through.
func (v *view) attach(id sdk.SessionId) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.id = id
	for _, u := range v.held {
		v.send(u)
	}
	v.held = nil
}

// send needs v.mu. It uses no turn's context, since a cancelled turn's last updates must
// still arrive.
func (v *view) send(u sdk.SessionUpdate) {
	if v.id == "" {
		v.held = append(v.held, u)
		return
	}
	// It fails only when the editor is gone, and then Serve returns.
	_ = v.editor.SessionUpdate(context.Background(), sdk.SessionNotification{SessionId: v.id, Update: u})
}

func (v *view) update(u sdk.SessionUpdate) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.send(u)
}

// show renders an event. Of the events inside a call, it shows only those of nested
// calls.
func (v *view) show(e event.Event) {
	v.mu.Lock()
	defer v.mu.Unlock()
	switch {
	case e.Type == event.ToolCall:
		c := newCall(e, v.workspace)
		v.calls[e.ID], v.midReply = c, false
		v.send(c.start(e.ID))
	case e.Type == event.Progress:
		v.showProgress(e)
	case e.Type == event.ToolResult:
		v.showResult(e)
		if v.lastResult = e.Content; e.IsError {
			v.lastResult = ""
		}
	case e.Parent != "":
	case e.Type == event.Text:
		v.midReply, v.lastResult = true, ""
		v.send(sdk.UpdateAgentMessageText(e.Text))
	case e.Type == event.Reasoning:
		v.send(sdk.UpdateAgentThoughtText(e.Text))
	case e.Type == event.Discard && v.midReply:
		v.remark("That reply broke off, and starts again.") // the protocol cannot take text back
	case e.Type == event.File:
		v.send(sdk.UpdateAgentMessage(fileLink(e)))
	case e.Type == event.Plan:
		v.send(planUpdate(e.Plan))
	case e.Type == event.Notice && e.Kind != "error": // an error goes in the response to the prompt
		v.showNotice(e.Text)
	case e.Type == event.Done:
		// The answer of a routine or of /NAME is not streamed, and editors fold calls away.
		if e.Text != "" && e.Text == v.lastResult {
			v.send(sdk.UpdateAgentMessage(fenced("", termtext.Clean(e.Text)).Content.Content))
		}
		v.midReply, v.lastResult = false, ""
	}
}

func (v *view) showProgress(e event.Event) {
	text := e.Text
	if e.Kind == "stage" {
		text = strings.TrimSpace(e.Name+" "+e.Text) + "\n"
	}
	if c := v.calls[e.ID]; c != nil && c.progress(text, time.Now()) {
		v.send(sdk.UpdateToolCall(sdk.ToolCallId(e.ID), sdk.WithUpdateContent([]sdk.ToolCallContent{fenced("", termtext.Clean(c.output))})))
	}
}

func (v *view) showResult(e event.Event) {
	c := v.calls[e.ID]
	if c == nil {
		return
	}
	delete(v.calls, e.ID)
	content, status := diffContent(e.Diff, v.workspace, c.file), sdk.ToolCallStatusCompleted
	if e.Content != "" {
		content = append(content, fenced("", termtext.Clean(e.Content)))
	}
	if e.IsError {
		status = sdk.ToolCallStatusFailed
	}
	v.send(sdk.UpdateToolCall(sdk.ToolCallId(e.ID), sdk.WithUpdateStatus(status), sdk.WithUpdateContent(content)))
}

func (v *view) showNotice(text string) {
	if text = termtext.Line(text); !v.notices {
		v.remark(text)
		return
	}
	v.send(sdk.SessionUpdate{Notice: &sdk.SessionUpdateNotice{SessionUpdate: "notice", Severity: sdk.NoticeSeverityInfo, Title: text}})
}

// remark adds mentask's own words to the reply, as a quotation.
func (v *view) remark(text string) {
	v.midReply = false
	v.send(sdk.UpdateAgentMessageText("\n\n> " + text + "\n\n"))
}

// replay shows a stored message as it was shown when it was new.
func (v *view) replay(m llm.Message, describe func(llm.Call) event.Event) {
	switch m.Role {
	case llm.User:
		if m.Text != "" {
			v.update(sdk.UpdateUserMessageText(m.Text))
		}
		for _, image := range m.Images {
			v.update(sdk.UpdateUserMessage(sdk.ImageBlock(base64.StdEncoding.EncodeToString(image.Data), image.MediaType)))
		}
	case llm.Assistant:
		if m.Reasoning != "" {
			v.show(event.Event{Type: event.Reasoning, Text: m.Reasoning})
		}
		if m.Text != "" {
			v.update(sdk.UpdateAgentMessageText(m.Text))
		}
		for _, c := range m.Calls {
			v.show(describe(c))
		}
		if m.Text == "" && len(m.Calls) == 0 && m.Note != "" { // the last call's result was the reply
			v.mu.Lock()
			result := v.lastResult
			v.mu.Unlock()
			v.show(event.Event{Type: event.Done, Text: result})
		}
	case llm.Tool:
		v.show(event.Event{Type: event.ToolResult, ID: m.CallID, Content: m.Text, IsError: m.IsError})
	}
}

func fileLink(e event.Event) sdk.ContentBlock {
	link := sdk.ResourceLinkBlock(e.Name, (&url.URL{Scheme: "file", Path: e.Path}).String())
	link.ResourceLink.MimeType, link.ResourceLink.Size = &e.MediaType, &e.Size
	return link
}

func planUpdate(steps []event.Step) sdk.SessionUpdate {
	entries := []sdk.PlanEntry{}
	for _, step := range steps {
		entry := sdk.PlanEntry{Content: step.Text, Priority: sdk.PlanEntryPriorityMedium, Status: sdk.PlanEntryStatusPending}
		switch step.Status {
		case "active":
			entry.Status = sdk.PlanEntryStatusInProgress
		case "done":
			entry.Status = sdk.PlanEntryStatusCompleted
		}
		entries = append(entries, entry)
	}
	return sdk.UpdatePlan(entries...)
}
