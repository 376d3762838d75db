package orchestrator

import (
	"context"
	"errors"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/tools"
)

// eventFormat is the version of the event stream's JSON form.
const eventFormat = 1

// begin screens and classifies the prompt, and records it.
func (t *turn) begin(ctx context.Context, input llm.Message) error {
	provider, _ := t.model()
	if id := provider.Model().ID; id != t.announced || id == "" {
		t.announced = id
		t.emit(event.Event{Type: event.Session, ID: t.id, Model: id, Version: eventFormat})
	}
	if input.Content() == "" && len(input.Images) == 0 {
		return errors.New("the prompt is empty")
	}
	msg, err := t.screen(ctx, input)
	if err != nil {
		return err
	}

	t.prompt = msg.Text
	if t.opts.Shortcut != nil {
		if t.shortcut.Call, t.shortcut.handOver, err = t.opts.Shortcut(ctx, msg); err != nil {
			return err
		}
	}
	var first []llm.Message
	if !t.log.opened() {
		system, note := t.opening(ctx)
		first = append(first, system)
		t.addNote(note)
	}
	// The level marks the start of a turn, so a turn has one even without a classifier.
	msg.Level = "L2"
	if t.shortcut.Name != "" {
		msg.Level = "L1"
	} else if t.opts.Classify != nil {
		msg.Level = t.classify(ctx, t.scrub(msg.Text))
	}
	t.gatherNews(ctx)
	msg.Note = join(msg.Note, t.takeNotes())
	return t.record(ctx, append(first, msg)...)
}

// classify gives a prompt its level, and the model the guidance that goes with it.
func (t *turn) classify(ctx context.Context, text string) string {
	level, reason := t.opts.Classify(ctx, text, t.log.level())
	t.emit(event.Event{Type: event.Level, Level: level, Reason: reason})
	guidance := prompt("level_" + level)
	if t.opts.Guide != nil {
		guidance = t.opts.Guide(ctx, level, guidance)
	}
	t.addNote(guidance)
	return level
}

// screen lets hooks refuse the user's input or add context to it.
func (t *turn) screen(ctx context.Context, input llm.Message) (llm.Message, error) {
	if !t.opts.Delegated {
		out := t.hooks(ctx, tools.HookInput{Event: "screen", Prompt: input.Text})
		if out.Refuse != "" {
			return llm.Message{}, errors.New(out.Refuse)
		}
		t.addNote(out.Context)
	}
	return llm.Message{Role: llm.User, Text: input.Text, Note: input.Note, Images: input.Images}, nil
}

// steer records what the user typed during the turn, and reports whether there was any.
func (t *turn) steer(ctx context.Context) (bool, error) {
	input, ok := t.takeSteering()
	if !ok {
		return false, nil
	}
	msg, err := t.screen(ctx, input)
	if err != nil {
		t.notice("hook", "%v", err)
		return false, nil
	}
	t.stalls.Reset()
	t.notice("steer", "%s", msg.Text)
	return true, t.record(ctx, msg)
}

func (t *turn) gatherNews(ctx context.Context) {
	if t.opts.News != nil {
		t.addNote(t.opts.News(ctx, t.id))
	}
	// What a hook contributed earlier is still in the history, so it is sent again
	// only if it has changed.
	if text := t.hooks(ctx, tools.HookInput{Event: "contribute", Prompt: t.prompt}).Context; text != t.contributed {
		t.contributed = text
		t.addNote(text)
	}
}

func (t *turn) hooks(ctx context.Context, in tools.HookInput) tools.HookOutput {
	in.Session, in.Prompt = t.id, t.scrub(in.Prompt)
	in.Principal, in.ReadOnly = t.opts.Principal, t.opts.ReadOnly
	return t.opts.Tools.RunHooks(ctx, in, t.emit)
}

// addNote keeps text for the model's next request.
func (t *turn) addNote(text string) { t.notes = join(t.notes, text) }

func (t *turn) takeNotes() string {
	notes := t.notes
	t.notes = ""
	return asNote(notes)
}

func (t *turn) recordNotes(ctx context.Context) error {
	if t.notes == "" {
		return nil
	}
	return t.record(ctx, llm.Message{Role: llm.User, Note: t.takeNotes()})
}
