package web_test

import (
	"bytes"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/store"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/trust"
)

const writeA = `call write_file {"path":"a.txt","content":"a\n"}` + "\n"

func TestAQuestionWaitsAndTheFirstAnswerWins(t *testing.T) {
	s := newSite(t, writeA+`call ask_user {"question":"Which colour?"}`+"\nexpect teal\nsay Done.")
	owner := s.owner()
	session := owner.newSession(trust.Manual)
	owner.prompt(session, "write a file")
	first := owner.follow(session, 0)
	asked := first.until("question")
	s.must(first.close())

	again := owner.follow(session, asked.Number)
	if e, _ := again.next(); !reflect.DeepEqual(e, asked) || e.Tool != "write_file" || len(e.Always) == 0 {
		t.Fatalf("after a reconnect came %+v, want %+v", e, asked)
	}
	if list := owner.expect(200, "GET /sessions", ""); !strings.Contains(list, `"asking":true`) {
		t.Error(list)
	}
	answer := "POST " + session + "/questions/" + asked.ID
	owner.expect(400, answer, `{"answer":"maybe"}`)
	owner.expect(200, answer, `{"answer":"yes"}`)
	owner.expect(409, answer, `{"answer":"no"}`)
	if e := again.until("answer"); e.ID != asked.ID || e.Text != "yes" || e.Principal != "owner" {
		t.Errorf("the approval is recorded as %+v", e)
	}
	owner.expect(200, "POST "+session+"/questions/"+again.until("question").ID, `{"answer":"teal"}`)
	again.until("done")
	if _, err := os.Stat(filepath.Join(s.dirs.Workspace, "a.txt")); err != nil {
		t.Error(err)
	}
}

func TestAReconnectLosesAndRepeatsNothing(t *testing.T) {
	s := newSite(t, "call list_dir {}\nsay One two three four.\nsay Five.")
	owner := s.guest("ann", trust.Manual)
	session := owner.newSession("")
	owner.prompt(session, "count")
	whole := owner.follow(session, 0)
	whole.until("done")

	var pieces []received
	for after := 0; after < len(whole.seen); after = pieces[len(pieces)-1].Number {
		if after == 5 {
			s.stop()
			s.start()
		}
		f := owner.follow(session, after)
		e, _ := f.next()
		pieces = append(pieces, e)
		s.must(f.close())
	}
	if !reflect.DeepEqual(pieces, whole.seen) {
		t.Errorf("one at a time:\n%+v\nall at once:\n%+v", pieces, whole.seen)
	}
	rest := owner.follow(session, len(whole.seen))
	owner.prompt(session, "more")
	if rest.until("done"); rest.story() != "<more>Five.[completed]" {
		t.Error(rest.story())
	}
}

func TestPromptsQueueAndAnInterruptHandsThemBack(t *testing.T) {
	s := newSite(t, writeA+"expect steered\nsay First.\nsay Second.\n"+strings.Replace(writeA, "a.txt", "b.txt", 1))
	owner := s.owner()
	session := owner.newSession(trust.Manual)
	f := owner.follow(session, 0)
	owner.prompt(session, "one")
	asked := f.until("question")
	if got := owner.prompt(session, "two"); !strings.Contains(got, `"queued":true`) {
		t.Error(got)
	}
	owner.expect(202, "POST "+session+"/prompts", `{"text":"steered","steer":true}`)
	owner.expect(200, "POST "+session+"/questions/"+asked.ID, `{"answer":"no"}`)
	f.until("done")
	f.until("done")

	owner.prompt(session, "three")
	asked = f.until("question")
	owner.prompt(session, "four")
	if got := owner.expect(200, "POST "+session+"/interrupt", ""); !strings.Contains(got, `"unsent":["four"]`) {
		t.Error(got)
	}
	if f.until("done"); f.story() != "<one>First.[completed]<two>Second.[completed]<three>[interrupted]" {
		t.Error(f.story())
	}
	owner.expect(409, "POST "+session+"/questions/"+asked.ID, `{"answer":"yes"}`)
}

func TestAConversationMovesBetweenTheTerminalAndTheServer(t *testing.T) {
	s := newSite(t, "say Apples.\nsay Pears.\nsay Plums.\nsay Figs.")
	inTerminal := func(id, prompt string, during func()) string {
		opts := s.options()
		opts.Session.Resume = id
		terminal, err := app.Open(opts)
		s.must(err)
		defer terminal.Close()
		s.must(terminal.Connect(t.Context()))
		_, err = terminal.Run(t.Context(), llm.Message{Text: prompt})
		s.must(err)
		during()
		return terminal.ID()
	}
	id, owner := inTerminal("", "one", func() {}), s.owner()
	session := "/sessions/" + id
	f := owner.follow(session, 0)
	f.until("done")
	owner.prompt(session, "two")
	f.until("done")
	inTerminal(id, "three", func() { owner.expect(409, "POST "+session+"/prompts", `{"text":"too soon"}`) })
	owner.prompt(session, "four")
	f.until("done")
	f.until("done")
	if want := "<one>Apples.[completed]<two>Pears.[completed]<three>Plums.[completed]<four>Figs.[completed]"; f.story() != want {
		t.Errorf("got  %s\nwant %s", f.story(), want)
	}
	if last := s.model.Requests()[3].Body; !bytes.Contains(last, []byte("Plums.")) {
		t.Errorf("the server's turn lacks the terminal's: %s", last)
	}
	if found := owner.expect(200, "GET /sessions?q=plums", ""); !strings.Contains(found, id) {
		t.Error(found)
	}
}

func TestAPluginsAnswerInTheTerminalEndsItsTurnHere(t *testing.T) {
	s := newSite(t, "")
	s.write(".mentask/plugins/greet/tool.go", greeter("Hello"))
	owner := s.owner()
	owner.expect(200, "PATCH /trust", `{"trusted":true}`)
	terminal, err := app.Open(s.options())
	s.must(err)
	defer terminal.Close()
	s.must(terminal.Connect(t.Context()))
	_, err = terminal.Run(t.Context(), llm.Message{Text: "/greet Bob"})
	s.must(err)
	if done := owner.follow("/sessions/"+terminal.ID(), 0).until("done"); done.Text != "Hello, Bob" {
		t.Errorf("%+v", done)
	}
}

func TestATurnThatRunsInTheTerminalIsNotEndedHere(t *testing.T) {
	s := newSite(t, "")
	owner, id := s.owner(), store.NewID()
	terminal, err := store.Open(store.Options{Path: s.dirs.Database(), Workspace: s.dirs.Workspace})
	s.must(err)
	defer terminal.Close()
	story := func() string {
		f := follower{seen: get[struct{ Events []received }](owner, "/sessions/"+id+"/history").Events}
		return f.story()
	}
	s.must(terminal.Append(t.Context(), id, llm.Message{Role: llm.User, Text: "one", Level: "L1"}))
	if got := story(); got != "<one>" {
		t.Errorf("during the turn: %s", got)
	}
	s.must(terminal.Append(t.Context(), id, llm.Message{Role: llm.Assistant, Text: "Apples."}, llm.Message{Role: llm.User, Text: "two", Level: "L1"}))
	story()
	terminal.Release(id)
	if got := story(); got != "<one>Apples.[completed]<two>[interrupted]" {
		t.Errorf("after the terminal has gone: %s", got)
	}
}

// The log is cut as a kill would leave it: inside a turn, and inside a line.
func TestATurnThatAKillCutShortIsEnded(t *testing.T) {
	s := newSite(t, writeA+"say Back.")
	ann := s.guest("ann", trust.Auto)
	session := ann.newSession(trust.Manual)
	ann.prompt(session, "one")
	question := ann.follow(session, 0).until("question")
	log := s.dirs.Events(path.Base(session))
	atKill, err := os.ReadFile(log)
	s.must(err)
	s.stop()
	s.must(os.WriteFile(log, append(atKill, `1 {"type":"te`...), 0o600))
	s.start()

	f := ann.follow(session, 0)
	f.until("done")
	if !slices.ContainsFunc(f.seen, func(e received) bool { return e.Type == "answer" && e.ID == question.ID && e.Text == "" }) {
		t.Errorf("the question was not withdrawn: %+v", f.seen)
	}
	ann.prompt(session, "two")
	if f.until("done"); f.story() != "<one>[interrupted]<two>Back.[completed]" {
		t.Error(f.story())
	}
	if status := ann.expect(200, "GET "+session, ""); !strings.Contains(status, `"mode":"manual"`) {
		t.Errorf("the chosen mode was lost: %s", status)
	}
}

func TestBadPromptsAreRefusedWithTheReason(t *testing.T) {
	s := newSite(t, "expect notes.txt:\\nhello\nsay Read.")
	s.must(os.MkdirAll(s.dirs.Config, 0o777))
	s.must(os.WriteFile(s.dirs.UserConfig(), []byte("[models.\"compat:test\"]\nimages = false\n"), 0o600))
	owner := s.owner()
	session := owner.newSession("")
	for body, want := range map[string]string{
		`{"text":" "}`: "empty",
		`{"text":1}`:   "not the JSON",
		`{"text":"x","files":[{"name":"a.bin","data":"AAECAwD/"}]}`:     "neither a picture",
		`{"text":"x","files":[{"name":"a.png","data":"iVBORw0KGgo="}]}`: "takes no pictures",
	} {
		if got := owner.expect(400, "POST "+session+"/prompts", body); !strings.Contains(got, want) {
			t.Errorf("%s: %s", body, got)
		}
	}
	owner.expect(400, "POST /sessions", `{"mode":"wild"}`)
	owner.expect(413, "POST /sessions", fmt.Sprintf(`{"mode":%q}`, strings.Repeat("x", limits.RequestBytes)))
	owner.expect(202, "POST "+session+"/prompts", `{"text":"read it","files":[{"name":"notes.txt","data":"aGVsbG8="}]}`)
	owner.follow(session, 0).until("done")
}
