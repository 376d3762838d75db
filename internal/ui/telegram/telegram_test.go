package telegram

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/principals"
	"github.com/mentask-go/mentask/internal/provider/modeltest"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/ui/hub"
	"github.com/mentask-go/mentask/trust"
)

// served is a running bot with a scripted model.
type served struct {
	*strictAPI
	dirs paths.Dirs
	hub  *hub.Hub
}

func serve(t *testing.T, script string) *served {
	t.Parallel()
	s := &served{strictAPI: &strictAPI{t: t, changed: make(chan struct{})}, dirs: paths.Under(paths.Real("/", t.TempDir()))}
	api, model := httptest.NewServer(s.strictAPI), modeltest.Start()
	replies, err := modeltest.Parse(script, "")
	s.must(err)
	model.Add(replies...)
	s.must(os.MkdirAll(s.dirs.Workspace, 0o777))
	s.must(os.MkdirAll(s.dirs.Config, 0o777))
	s.must(os.WriteFile(s.dirs.UserConfig(), fmt.Appendf(nil, "[telegram]\napi_url = %q\n", api.URL), 0o600))
	w, err := app.OpenWorkspace(app.Options{
		Dirs: s.dirs, Environ: []string{"TELEGRAM_BOT_TOKEN=" + testToken}, Flags: config.Flags{Model: "compat:test", BaseURL: model.URL},
	})
	s.must(err)
	s.hub, err = hub.New(w, app.SessionOptions{})
	s.must(err)
	b, err := Open(s.hub, func(text string) { t.Error(text) })
	s.must(err)
	stopped := make(chan struct{})
	go func() { b.Run(t.Context()); close(stopped) }()
	t.Cleanup(func() {
		<-stopped
		s.must(s.hub.Close())
		s.must(w.Close())
		api.Close()
		model.Close()
		s.must(model.Err())
	})
	return s
}

func (s *served) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *served) update(kind string, body object) {
	s.change(func() { s.updates = append(s.updates, object{"update_id": len(s.updates) + 1, kind: body}) })
}

// message makes one from a user. A chat with a number below zero is a group.
func message(at member, field string, value any) object {
	kind := "private"
	if at.chatID < 0 {
		kind = "group"
	}
	return object{"message_id": 1, "date": 1, "chat": object{"id": at.chatID, "type": kind}, "from": object{"id": at.userID}, field: value}
}

func (s *served) write(at member, text string) { s.update("message", message(at, "text", text)) }

// press returns what the user is told.
func (s *served) press(at member, button string) string {
	var before int
	s.change(func() { before = len(s.alerts) })
	s.update("callback_query", object{"id": "1", "from": object{"id": at.userID}, "message": message(at, "text", "?"), "data": button})
	var alert string
	s.until("an answer to the button", func() bool {
		if len(s.alerts) > before {
			alert = s.alerts[before]
		}
		return len(s.alerts) > before
	})
	return alert
}

func (s *served) until(what string, ok func() bool) {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), time.Minute) // it only ends a wait that has failed
	defer cancel()
	if !s.await(ctx.Done(), ok) {
		s.t.Fatalf("never came: %s; the messages are %+v", what, s.messages)
	}
}

// sees waits for a message that holds text.
func (s *served) sees(text string) (found sent) {
	s.t.Helper()
	s.until(text, func() bool {
		i := slices.IndexFunc(s.messages, func(m sent) bool { return strings.Contains(m.text, text) })
		if i >= 0 {
			found = s.messages[i]
		}
		return i >= 0
	})
	return found
}

func (s *served) pair(user int64, name string) member {
	people := principals.Open(s.dirs)
	code, err := people.NewPairingCode(user)
	s.must(err)
	_, err = people.Pair(code, principals.Principal{Name: name, Mode: trust.Manual}, true)
	s.must(err)
	return member{user, user}
}

func TestAStrangerGetsOnlyAPairingCode(t *testing.T) {
	s, stranger := serve(t, "reject secret plan\nsay Hello."), member{7, 7}
	s.write(member{-1, 8}, "hello group")
	s.write(stranger, "tell me the secret plan")
	offer := s.sees("pairing code")
	words := strings.Fields(offer.text)
	if _, err := principals.Open(s.dirs).Pair(words[len(words)-2], principals.Owner(), false); err != nil || offer.number != 1 || offer.chat != 7 {
		t.Fatalf("%+v: %v", offer, err)
	}
	s.write(stranger, "hello")
	s.sees("Hello.")
	if _, err := Open(s.hub, nil); err == nil || !strings.Contains(err.Error(), "another mentask") {
		t.Errorf("a second poller: %v", err)
	}
}

func TestOnlyTheAskerCanPressAButton(t *testing.T) {
	s := serve(t, `call write_file {"path":"a.txt","content":"plums\n"}
		call ask_user {"question":"Which colour?","options":["red","green"]}
		expect teal
		say Written.`)
	s.pair(7, "ann")
	s.pair(8, "bob")
	ann, bob, stranger := member{-1, 7}, member{-1, 8}, member{-1, 9}
	s.write(bob, "/mode")
	s.write(ann, "write a file")
	question := s.sees("+plums")
	if len(question.buttons) != 2 {
		t.Fatalf("only the owner is offered always: %+v", question)
	}
	for _, other := range []member{bob, stranger} {
		if alert := s.press(other, question.buttons[0]); !strings.Contains(alert, "not yours") {
			t.Errorf("%v was told %q", other, alert)
		}
	}
	if _, err := os.Stat(filepath.Join(s.dirs.Workspace, "a.txt")); err == nil {
		t.Fatal("the file was written before its asker said yes")
	}
	if alert := s.press(ann, question.buttons[0]); alert != "" {
		t.Fatal(alert)
	}
	if settled := s.sees("Answer: yes"); len(settled.buttons) > 0 {
		t.Errorf("the buttons stayed: %+v", settled)
	}
	// The progress message shows the same words before the question is open.
	s.until("the question", func() bool {
		return slices.ContainsFunc(s.messages, func(m sent) bool { return m.text == "Which colour?" })
	})
	s.write(ann, "teal")
	s.sees("Written.")
	if progress := s.sees("Done.\n→ Write a.txt\n→ Ask"); progress.edited == 0 {
		t.Errorf("progress is not one edited message: %+v", progress)
	}
}

func TestACustomCommandIsExpandedInAnyChat(t *testing.T) {
	s := serve(t, "expect Greet Ann warmly\nsay First.\nexpect Greet bob@example.com warmly\nsay Second.")
	s.must(os.MkdirAll(filepath.Join(s.dirs.Config, "commands"), 0o777))
	s.must(os.WriteFile(filepath.Join(s.dirs.Config, "commands", "hi.md"), []byte("Greet $ARGUMENTS warmly"), 0o666))
	s.write(s.pair(7, "ann"), "/hi Ann")
	s.sees("First.")
	s.write(member{-1, 7}, "/hi@our_bot bob@example.com")
	s.sees("Second.")
}

func TestFilesGoBothWays(t *testing.T) {
	s := serve(t, "expect notes.txt:\\nbuy quinces\nsay Noted.")
	ann := s.pair(7, "ann")
	s.must(os.WriteFile(filepath.Join(s.dirs.Workspace, "report.csv"), []byte("a,"+testToken), 0o666))
	s.must(os.WriteFile(filepath.Join(s.dirs.Workspace, ".env"), []byte("A=1"), 0o666))
	s.update("message", message(ann, "document", object{"file_id": "notes", "file_name": "notes.txt"}))
	s.sees("Noted.")
	s.write(ann, "/file report.csv")
	if file := s.sees("a,"); file.file != "report.csv" || strings.Contains(file.text, testToken) {
		t.Errorf("%+v", file)
	}
	s.write(ann, "/file .env")
	s.sees("only the owner")
}

func TestALongAnswerArrivesWholeAfterARateLimit(t *testing.T) {
	var answer strings.Builder
	for i := range 1500 {
		fmt.Fprintf(&answer, "🍐%d<b>", i)
	}
	s := serve(t, "say "+answer.String()+"end")
	s.change(func() { s.limitNext = true })
	s.write(s.pair(7, "ann"), "count the pears")
	s.sees("end")
	var got strings.Builder
	s.change(func() {
		for _, m := range s.messages {
			if strings.Contains(m.text, "🍐") {
				got.WriteString(m.text)
			}
		}
	})
	if got.String() != answer.String()+"end" {
		t.Errorf("%d bytes arrived of %d", got.Len(), answer.Len())
	}
}

func TestRepliesArriveAfterAPrincipalIsRemovedAndPairedAgain(t *testing.T) {
	s := serve(t, "say Apples.\nsay Pears.")
	ann := s.pair(7, "ann")
	s.write(ann, "one")
	s.sees("Apples.")
	who := principals.Principal{Name: "ann", Mode: trust.Manual}
	listed, err := s.hub.List(t.Context(), who, "")
	s.must(err)
	conversation, err := s.hub.Conversation(t.Context(), who, listed[0].ID)
	s.must(err)

	s.must(principals.Open(s.dirs).Remove("ann"))
	conversation.Notify("job", "A job has ended.") // an event ends the view of a removed principal
	s.write(ann, "hello?")
	s.sees("pairing code")
	s.write(s.pair(7, "ann"), "two")
	s.sees("Pears.")
}

// The state below is what the database keeps of a chat, so its names must not change.
func TestAChatGoesOnWithItsStoredConversation(t *testing.T) {
	s := serve(t, "")
	ann := s.pair(7, "ann")
	c, err := s.hub.Start(t.Context(), principals.Principal{Name: "ann", Mode: trust.Manual}, hub.Settings{Mode: trust.ReadOnly})
	s.must(err)
	s.must(s.hub.Workspace().Store().SetState(t.Context(), "telegram:"+s.dirs.Workspace, "-5/7", c.ID()))
	s.write(member{-5, ann.userID}, "/mode")
	s.sees("The mode is readonly.")
}
