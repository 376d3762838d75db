package app

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/mentask-go/mentask/internal/builtin/delegate"
	"github.com/mentask-go/mentask/internal/builtin/project"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/provider/catalog"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

// commandTerms are what a skill or command changes for the one turn that answers its prompt.
type commandTerms struct {
	prompt string
	rules  []trust.Rule
	model  llm.Provider
}

// Expand turns "/NAME words" into the prompt of the skill or custom command of
// that name, running its approved commands. It reports false for any other text.
func (s *Session) Expand(ctx context.Context, text string) (llm.Message, bool) {
	rest, ok := strings.CutPrefix(text, "/")
	if !ok {
		return llm.Message{}, false
	}
	name := rest[:strings.IndexFunc(rest+" ", unicode.IsSpace)]
	s.refresh()
	d, ok := project.Find(s.project.Invocable(), name)
	if !ok {
		return llm.Message{}, false
	}
	typed, origin := strings.TrimSpace(rest[len(name):]), s.dirs.Show(d.Path())
	terms := &commandTerms{model: s.modelFor(ctx, d.Model, origin)}
	for _, pattern := range d.Deny {
		terms.rules = append(terms.rules, trust.Rule{Effect: "deny", Text: pattern, Origin: origin})
	}
	switch {
	case !s.project.Approved(d):
		s.notice("trust", "/%s is not approved as it stands, so its commands do not run and its allowed-tools do not count. Review it with `mentask trust`", d.Name)
	case !s.isGuest(): // only the owner can widen rights
		for _, allowed := range d.Allow {
			terms.rules = append(terms.rules, trust.Rule{Effect: "allow", Text: allowed, Origin: origin})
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
	terms.prompt = m.Text
	s.expanded.Store(terms)
	return m, true
}

// attachMentions reads the files that a definition names after an "@". Those that
// the user typed are left to the front end, as in any prompt.
func (s *Session) attachMentions(ctx context.Context, text, typed string) (note string) {
	done := project.Mentions(typed)
	for _, path := range project.Mentions(text) {
		if slices.Contains(done, path) || len(done) >= limits.Attachments || !s.project.IsFile(path) {
			continue
		}
		done = append(done, path)
		note += fmt.Sprintf("read_file %q gave:\n%s\n", path, s.Attach(ctx, path, false).Content)
	}
	return note
}

// applyTerms puts in force the terms of the command that made this prompt, if
// one did, and returns what takes them back.
func (s *Session) applyTerms(prompt string) (end func()) {
	terms, c := s.expanded.Swap(nil), s.Conversation()
	if terms == nil || terms.prompt != prompt {
		return func() {}
	}
	s.terms.Store(terms)
	usual := c.Provider()
	if terms.model != nil {
		c.SetProvider(terms.model)
	}
	return func() {
		s.terms.Store(nil)
		if terms.model != nil && c.Provider() == terms.model { // else the user chose another meanwhile
			c.SetProvider(usual)
		}
	}
}

// turnRules are the rules of the settings, and those of the running command.
func (s *Session) turnRules() []trust.Rule {
	terms, rules := s.terms.Load(), s.config().Rules
	if terms == nil {
		return rules
	}
	return slices.Concat(rules, terms.rules)
}

// modelFor opens the model that a definition names. It returns nil, and says so
// if that was not meant, when the conversation's own model is to be used.
func (s *Session) modelFor(ctx context.Context, written, origin string) llm.Provider {
	id, current := written, s.Model().ID
	switch {
	case written == "":
		return nil
	case strings.Contains(written, ":"):
	case strings.HasPrefix(current, "anthropic:"):
		id = claudeModel(strings.ToLower(written))
	case strings.EqualFold(written, "haiku"):
		id = s.config().SmallModel
	default:
		id = ""
	}
	if id == current {
		return nil
	}
	why := "write it as PROVIDER:NAME"
	if id != "" {
		p, err := s.openModel(ctx, id)
		if err == nil {
			return p
		}
		why = err.Error()
	}
	s.warner("model")(fmt.Sprintf("%s asks for the model %q, and gets %s: %s", origin, written, current, why))
	return nil
}

// claudeModel returns the model that a name of Claude Code's stands for: a full
// name, or the newest of a family such as "sonnet". It returns "" for any other.
func claudeModel(name string) string {
	if strings.HasPrefix(name, "claude-") {
		return "anthropic:" + name
	}
	family := "claude-" + name + "-"
	if newest, _ := catalog.Load("").Relative(family+"99", "anthropic"); strings.HasPrefix(newest.Name(), family) {
		return newest.ID
	}
	return ""
}

func (w *Workspace) customAgent(name string) (delegate.Custom, bool) {
	d, ok := project.Find(w.project.Agents(), name)
	if !ok {
		return delegate.Custom{}, false
	}
	return delegate.Custom{
		Prompt: w.project.AgentPrompt(d), Model: d.Model, Origin: w.dirs.Show(d.Path()), Listed: d.Tools != nil,
		Allows: func(tool string) bool {
			return !matchesAny(d.Deny, tool) && (d.Tools == nil || tool == "find_tools" || tool == "call_tool" || matchesAny(d.Tools, tool))
		},
	}, true
}

// tellUnused names each part of the set-up that has no effect, once in a workspace.
func (s *Session) tellUnused(ctx context.Context) {
	const key = "unused"
	stored, _ := s.store.State(ctx, s.reader(""), key) // at worst they are named again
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
		_ = s.store.SetState(ctx, s.reader(""), key, record)
	}
}
