package acp

import (
	"cmp"
	"context"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/trust"
)

// ask is a [trust.Asker]. The call is refused unless the user picks an option that
// allows it.
func (v *view) ask(ctx context.Context, q trust.Question) (trust.Answer, error) {
	v.mu.Lock()
	session, c := v.id, v.calls[q.CallID]
	v.mu.Unlock()
	if c == nil {
		c = newCall(event.Event{Title: termtext.Line(q.Tool)}, v.workspace)
	}
	title := c.title
	if q.Access.Command != "" {
		title = termtext.Reveal(q.Access.Command)
	}
	id := sdk.ToolCallId(q.CallID)
	reply, err := v.editor.RequestPermission(ctx, sdk.RequestPermissionRequest{
		SessionId: session, Options: permissionOptions(q),
		ToolCall: sdk.ToolCallUpdate{
			ToolCallId: id, Title: sdk.PatchSet(title), Kind: sdk.PatchSet(c.kind),
			Status: sdk.PatchSet(sdk.ToolCallStatusPending), Content: sdk.PatchSet(v.permissionContent(q, c)),
		},
	})
	if err != nil || reply.Outcome.Selected == nil {
		return trust.Answer{}, cmp.Or(ctx.Err(), err)
	}
	chosen := reply.Outcome.Selected.OptionId
	always := chosen == "always" && len(q.Rules) > 0
	if chosen != "once" && !always {
		return trust.Answer{}, nil
	}
	v.update(sdk.UpdateToolCall(id, sdk.WithUpdateStatus(sdk.ToolCallStatusInProgress)))
	return trust.Answer{Allow: true, Always: always}, nil
}

func permissionOptions(q trust.Question) []sdk.PermissionOption {
	all := []sdk.PermissionOption{
		{OptionId: "once", Kind: sdk.PermissionOptionKindAllowOnce, Name: "Allow"},
		{OptionId: "reject", Kind: sdk.PermissionOptionKindRejectOnce, Name: "Reject"},
	}
	if q.TrustFolder {
		all[0].Name = "Trust this folder and allow"
	}
	if len(q.Rules) > 0 {
		name := "Always allow " + termtext.Reveal(strings.Join(q.Rules, ", "))
		all = slices.Insert(all, 1, sdk.PermissionOption{OptionId: "always", Kind: sdk.PermissionOptionKindAllowAlways, Name: name})
	}
	return all
}

// permissionContent describes the call from the gate's question, since a hook may have
// rewritten the call after its tool_call event.
func (v *view) permissionContent(q trust.Question, c *call) []sdk.ToolCallContent {
	a, details := q.Access, "Why: "+q.Reason
	for _, detail := range []struct {
		label  string
		values []string
	}{{"Can", a.Capabilities}, {"Reads", a.Reads}, {"Writes", a.Writes}, {"Reaches", a.Hosts}} {
		if len(detail.values) > 0 {
			details += "\n" + detail.label + ": " + strings.Join(detail.values, ", ")
		}
	}
	file := ""
	if c.file != "" && len(a.Writes) > 0 {
		file = a.Writes[0]
	}
	content := diffContent(termtext.Reveal(a.Diff), v.workspace, file)
	if a.Source != "" {
		content = append(content, fenced("go", termtext.Reveal(a.Source)))
	}
	return append(content, fenced("", termtext.Reveal(details)))
}
