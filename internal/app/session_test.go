package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/store"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

// scripted is a model that makes the call on each line of a prompt, "TOOL JSON",
// and then answers with its own name and the results. Each request costs a dollar.
type scripted struct {
	name string
	// before, if set, runs at the start of each request.
	before func()
}

func (m *scripted) Model() llm.Model { return llm.Model{ID: m.name} }

func (m *scripted) Stream(_ context.Context, req llm.Request, _ func(llm.Delta)) (llm.Reply, error) {
	if m.before != nil {
		m.before()
	}
	var script, results []string
	for _, msg := range req.Messages {
		if msg.Role == llm.User && msg.Text != "" {
			script, results = strings.Split(msg.Text, "\n"), nil
		} else if msg.Role == llm.Tool {
			results = append(results, msg.Text)
		}
	}
	reply := llm.Reply{Message: llm.Message{Role: llm.Assistant}, Usage: llm.Usage{Input: 1, Cost: new(1.0)}}
	if len(results) < len(script) {
		if name, args, isCall := strings.Cut(script[len(results)], " {"); isCall {
			reply.Message.Calls = []llm.Call{{ID: fmt.Sprint("call", len(req.Messages)), Name: name, Arguments: json.RawMessage("{" + args)}}
			return reply, nil
		}
	}
	reply.Message.Text = strings.Join(append([]string{m.name}, results...), "\n")
	return reply, nil
}

func scratchDirs(t *testing.T) paths.Dirs {
	dirs := paths.Under(paths.Real("/", t.TempDir()))
	if err := os.MkdirAll(dirs.Workspace, 0o777); err != nil {
		t.Fatal(err)
	}
	return dirs
}

func openWorkspace(t *testing.T, dirs paths.Dirs, flags config.Flags) *Workspace {
	w, err := OpenWorkspace(Options{Dirs: dirs, Flags: flags, Environ: []string{"PATH=" + os.Getenv("PATH")}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { w.Close() })
	return w
}

func connected(t *testing.T, w *Workspace, opts SessionOptions) *Session {
	s, err := w.NewSession(opts)
	if err == nil {
		err = s.Connect(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func answer(t *testing.T, s *Session, script ...string) string {
	done, err := s.Run(t.Context(), llm.Message{Text: strings.Join(script, "\n")})
	if err != nil {
		t.Errorf("%s: %v", s.Principal(), err)
	}
	return done.Text
}

func TestTwentySessionsRunAtOnce(t *testing.T) {
	const count = 20
	dirs := scratchDirs(t)
	w := openWorkspace(t, dirs, config.Flags{MaxCost: 10})
	var allStarted, running sync.WaitGroup
	allStarted.Add(count)
	for i := range count {
		name := fmt.Sprint("person", i)
		mode := []trust.Mode{trust.ReadOnly, trust.Manual, trust.Full}[i%3]
		principal := name
		if mode == trust.Full { // only the owner may leave the sandbox
			principal = Owner
		}
		var events []event.Event
		var questions []trust.Question
		s := connected(t, w, SessionOptions{
			Principal: principal,
			Provider:  &scripted{name: name, before: sync.OnceFunc(func() { allStarted.Done(); allStarted.Wait() })},
			Emit:      func(e event.Event) { events = append(events, e) },
			AskUser:   func(context.Context, string, []string) (string, error) { return "answer of " + name, nil },
			Ask: func(_ context.Context, q trust.Question) (trust.Answer, error) {
				questions = append(questions, q)
				return trust.Answer{Allow: true}, nil
			},
		})
		s.SetMode(mode)
		running.Go(func() {
			script := []string{
				fmt.Sprintf(`write_file {"path":%q,"content":"x"}`, name),
				`ask_user {"question":"Which?"}`,
				`delegate {"task":"delegate {\"task\":\"deeper\"}"}`,
			}
			wantJobs, wantCost := 0, 6.0
			if mode == trust.Full {
				script = append(script, `run_shell_command {"command":"sleep 600","background":true}`)
				wantJobs, wantCost = 1, 7
			}
			got := answer(t, s, script...)
			if want := fmt.Sprintf("answer of %s\n%[1]s\nthe sub-agent did not finish: a sub-agent cannot delegate", name); !strings.Contains(got, want) {
				t.Errorf("%s: the answer lacks %q:\n%s", name, want, got)
			}
			if _, err := os.Stat(filepath.Join(dirs.Workspace, name)); (err == nil) != (mode != trust.ReadOnly) {
				t.Errorf("%s in %s mode: the file: %v", name, mode, err)
			}
			if asked := len(questions) == 1 && questions[0].Session == s.ID() && questions[0].Principal == name; asked != (mode == trust.Manual) {
				t.Errorf("%s in %s mode was asked %+v", name, mode, questions)
			}
			if jobs := s.Call(t.Context(), "job", json.RawMessage(`{"action":"list"}`)).Content; strings.Count(jobs, "sleep") != wantJobs {
				t.Errorf("%s in %s mode has the jobs %s", name, mode, jobs)
			}
			if usage, err := s.Usage(t.Context()); err != nil || usage.Cost == nil || *usage.Cost != wantCost {
				t.Errorf("%s spent %+v, want %v; %v", name, usage, wantCost, err)
			}
			if err := s.Close(); err != nil {
				t.Error(err)
			}
			for _, e := range events {
				if e.Session != s.ID() || e.Principal != principal {
					t.Errorf("%s got the event %+v", name, e)
				}
				if e.Name == "write_file" && e.Type == event.ToolResult && e.Refused != (mode == trust.ReadOnly) {
					t.Errorf("%s in %s mode: %+v", name, mode, e)
				}
			}
		})
	}
	running.Wait()
}

func TestOneSessionsReadsAreNotAnothers(t *testing.T) {
	dirs := scratchDirs(t)
	if err := os.WriteFile(filepath.Join(dirs.Workspace, "a"), []byte("old\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	w := openWorkspace(t, dirs, config.Flags{Mode: "auto"})
	reader, other := connected(t, w, SessionOptions{Provider: &scripted{}}), connected(t, w, SessionOptions{Provider: &scripted{}})
	answer(t, reader, `read_file {"path":"a"}`)
	write := json.RawMessage(`{"path":"a","content":"new\n"}`)
	if res := other.Call(t.Context(), "write_file", write); !res.IsError {
		t.Error("a session replaced a file that only another had read")
	}
	if res := reader.Call(t.Context(), "write_file", write); res.IsError {
		t.Error(res.Content)
	}
}

func TestACallOfNoSessionIsRefused(t *testing.T) {
	w := openWorkspace(t, scratchDirs(t), config.Flags{Mode: "full"})
	closed := connected(t, w, SessionOptions{Provider: &scripted{}})
	if err := closed.Close(); err != nil {
		t.Fatal(err)
	}
	for _, id := range []string{"", "unknown", closed.ID()} {
		if res := w.Registry().Call(t.Context(), tools.Call{Name: "list_dir", Session: id}); !res.Refused {
			t.Errorf("session %q: %+v", id, res)
		}
	}
}

func TestAConversationIsOpenInOneSession(t *testing.T) {
	dirs := scratchDirs(t)
	w, elsewhere := openWorkspace(t, dirs, config.Flags{}), openWorkspace(t, dirs, config.Flags{})
	first := connected(t, w, SessionOptions{Provider: &scripted{name: "m"}})
	answer(t, first, "Hello.")
	second, third := connected(t, w, SessionOptions{Provider: &scripted{}}), connected(t, elsewhere, SessionOptions{Provider: &scripted{}})
	for _, s := range []*Session{second, third} {
		if err := s.Resume(t.Context(), first.ID()); !errors.Is(err, store.ErrInUse) {
			t.Errorf("opened twice: %v", err)
		}
	}
	if err := first.Close(); err != nil {
		t.Fatal(err)
	}

	unconnected, err := w.NewSession(SessionOptions{})
	if err != nil {
		t.Fatal(err)
	}
	if err := unconnected.Resume(t.Context(), first.ID()); err == nil {
		t.Fatal("opened a conversation with no model")
	}
	if err := third.Resume(t.Context(), first.ID()); err != nil {
		t.Errorf("the failed opening left it locked: %v", err)
	}
}

func TestTheConversationsOwnMethodsKeepTheRecords(t *testing.T) {
	dirs, ctx := scratchDirs(t), t.Context()
	s := connected(t, openWorkspace(t, dirs, config.Flags{Mode: "auto"}), SessionOptions{Provider: &scripted{name: "old"}})
	c := s.Conversation()

	c.SetProvider(&scripted{name: "new"})
	if got := answer(t, s, `delegate {"task":"Who are you?"}`); got != "new\nnew" {
		t.Errorf("the conversation and its delegate answer %q", got)
	}

	if _, err := c.Run(ctx, llm.Message{Text: `write_file {"path":"a","content":"1"}` + "\n" + `write_file {"path":"b","content":"1"}`}); err != nil {
		t.Fatal(err)
	}
	if plan, err := s.Undo(); err != nil || len(plan.Changes) != 2 {
		t.Errorf("the turn is not one step of undo: %+v, %v", plan, err)
	}

	if _, err := c.Rewind(ctx, 1); err != nil {
		t.Fatal(err)
	}
	if res := s.Call(ctx, "write_file", json.RawMessage(`{"path":"a","content":"2"}`)); !res.IsError {
		t.Error("a file still counts as read after its turn was taken back")
	}
}
