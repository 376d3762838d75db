package app

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/mentask-go/mentask/internal/builtin/project"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

// turnOverrides are the rules and the model that a skill or command sets for the one
// turn that answers its prompt.
type turnOverrides struct {
	prompt string
	rules  []trust.Rule
	model  llm.Provider
}

// cutSlashCommand splits "/NAME words".
func cutSlashCommand(text string) (name, words string, ok bool) {
	line, ok := strings.CutPrefix(text, "/")
	end := strings.IndexFunc(line+" ", unicode.IsSpace)
	return line[:end], line[end:], ok
}

// Expand turns "/NAME words" into the prompt of the skill or custom command of
// that name, running its approved commands. It reports false for any other text.
func (s *Session) Expand(ctx context.Context, text string) (llm.Message, bool) {
	name, words, ok := cutSlashCommand(text)
	if !ok {
		return llm.Message{}, false
	}
	s.refresh()
	d, ok := project.Find(s.project.Invocable(), name)
	if !ok {
		return llm.Message{}, false
	}
	typed, origin := strings.TrimSpace(words), s.dirs.Show(d.Path())
	overrides := &turnOverrides{model: s.modelFor(ctx, d.Model, origin)}
	for _, pattern := range d.Deny {
		overrides.rules = append(overrides.rules, trust.Rule{Effect: "deny", Text: pattern, Origin: origin})
	}
	switch {
	case !s.project.Approved(d):
		s.notice("trust", "/%s is not approved as it stands, so its commands do not run and its allowed-tools do not count. Review it with `mentask trust`", d.Name)
	case !s.isGuest(): // only the owner can widen rights
		for _, allowed := range d.Allow {
			overrides.rules = append(overrides.rules, trust.Rule{Effect: "allow", Text: allowed, Origin: origin})
		}
	}

	e := s.project.Expand(d, typed, func(command string) string {
		args, _ := json.Marshal(map[string]string{"command": command}) // strings always encode
		call := tools.Call{Name: "run_shell_command", Arguments: args, Session: s.ID(), Principal: s.Principal(), ByUser: true, Emit: s.emit}
		var res tools.Result
		s.undoable("/"+d.Name, func() { res = s.registry.Call(ctx, call) })
		return res.Content
	})
	m := llm.Message{Text: e.Text, Note: e.Output + s.attachMentions(ctx, e.Text, typed)}
	if d.Kind == project.Skill {
		m.Text, m.Note = strings.TrimSpace("Use the skill "+d.Name+". "+typed), e.Text+"\n"+m.Note
	}
	overrides.prompt = m.Text
	s.nextOverrides.Store(overrides)
	return m, true
}

// applyOverrides puts in force the overrides of the command that made this prompt, if
// one did, and returns the func that ends them.
func (s *Session) applyOverrides(prompt string) (end func()) {
	overrides, c := s.nextOverrides.Swap(nil), s.Conversation()
	if overrides == nil || overrides.prompt != prompt {
		return func() {}
	}
	s.overrides.Store(overrides)
	usual := c.Provider()
	if overrides.model != nil {
		c.SetProvider(overrides.model)
	}
	return func() {
		s.overrides.Store(nil)
		if overrides.model != nil && c.Provider() == overrides.model { // else the user chose another meanwhile
			c.SetProvider(usual)
		}
	}
}

// turnRules are the rules of the settings, and those of the running command.
func (s *Session) turnRules() []trust.Rule {
	overrides, rules := s.overrides.Load(), s.config().Rules
	if overrides == nil {
		return rules
	}
	return slices.Concat(rules, overrides.rules)
}

// reportUnusedSetup names each part of the set-up that has no effect, once in a workspace.
func (s *Session) reportUnusedSetup(ctx context.Context) {
	const key = "unused"
	stored, _ := s.store.State(ctx, s.stateOwner(""), key) // at worst they are named again
	record, fresh := "", []string(nil)
	for _, u := range s.project.Unused() {
		mark := fmt.Sprintf("%.6x ", sha256.Sum256([]byte(u.What)))
		if record += mark; !strings.Contains(stored, mark) {
			fresh = append(fresh, "- "+u.What)
		}
	}
	if len(fresh) > 0 {
		s.notice("setup", "some of your set-up has no effect here; `mentask doctor` says what to do about each:\n%s", strings.Join(fresh, "\n"))
	}
	if record != stored {
		_ = s.store.SetState(ctx, s.stateOwner(""), key, record)
	}
}
