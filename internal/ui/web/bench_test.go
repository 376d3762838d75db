package web_test

import (
	"fmt"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/mentask-go/mentask/internal/provider/modeltest"
	"github.com/mentask-go/mentask/internal/store"
	"github.com/mentask-go/mentask/llm"
)

// The peak also counts the clients and the model, which run in this process.
func BenchmarkHundredConversationsStream(b *testing.B) {
	s := newSite(b, "")
	s.model.Answer(func(modeltest.Request) modeltest.Reply { return modeltest.Reply{Text: distinctWords(1000)} })
	owner := s.owner()
	for b.Loop() {
		var all sync.WaitGroup
		for range 100 {
			session := owner.newSession("")
			all.Go(func() {
				f := owner.follow(session, 0)
				defer func() { _ = f.close() }()
				owner.prompt(session, "talk")
				for e, ok := f.next(); ok && e.Type != "done"; e, ok = f.next() {
					f.seen = nil
				}
			})
		}
		all.Wait()
	}
	var usage syscall.Rusage
	s.must(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	b.ReportMetric(float64(usage.Maxrss)/1024, "peak-MB") // Linux counts in kB
}

func BenchmarkTurnBesideStalledClients(b *testing.B) {
	for _, stalled := range []int{0, 10} {
		b.Run(fmt.Sprint(stalled), func(b *testing.B) {
			s := newSite(b, "")
			s.model.Answer(func(modeltest.Request) modeltest.Reply { return modeltest.Reply{Text: distinctWords(5000)} })
			owner := s.owner()
			session := owner.newSession("")
			for range stalled {
				owner.follow(session, 0)
			}
			f := owner.follow(session, 0)
			for b.Loop() {
				owner.prompt(session, "talk")
				f.until("done")
				f.seen = nil
			}
		})
	}
}

func BenchmarkOpenLongConversation(b *testing.B) {
	s := newSite(b, "")
	const turns = 2500
	owner := s.owner()
	for b.Loop() {
		b.StopTimer()
		id := s.storeTurns(turns)
		b.StartTimer()
		f := owner.follow("/sessions/"+id, 0)
		for range turns {
			f.until("done")
		}
		s.must(f.close())
	}
}

// It counts from the navigation until the last reply of 5,000 messages is on the
// screen as Markdown, in a conversation that the server has not seen before.
func BenchmarkOpenLongConversationInBrowser(b *testing.B) {
	s := newSite(b, "")
	t := openTab(s)
	for b.Loop() {
		b.StopTimer()
		id := s.storeTurns(2500)
		t.do(chromedp.Navigate("about:blank"))
		b.StartTimer()
		t.do(chromedp.Navigate(s.server.URL() + "/#/c/" + id))
		t.see(".markdown strong", "Reply 2500")
	}
}

// storeTurns saves a conversation as the terminal would, and returns its id.
func (s *site) storeTurns(turns int) string {
	db, err := store.Open(store.Options{Path: s.dirs.Database(), Workspace: s.dirs.Workspace})
	s.must(err)
	defer db.Close()
	var messages []llm.Message
	for i := range turns {
		reply := fmt.Sprintf("**Reply %d** %s", i+1, distinctWords(100))
		messages = append(messages, llm.Message{Role: llm.User, Text: "go on", Level: "L1"}, llm.Message{Role: llm.Assistant, Text: reply})
	}
	id := store.NewID()
	s.must(db.Append(s.Context(), id, messages...))
	return id
}

// distinctWords is a reply that the stall detector does not take for a loop.
func distinctWords(count int) string {
	var words strings.Builder
	for i := range count {
		fmt.Fprint(&words, "w", i, " ")
	}
	return words.String()
}
