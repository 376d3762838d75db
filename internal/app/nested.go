package app

import (
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/orchestrator"
	"github.com/mentask-go/mentask/trust"
)

// activity holds what each conversation or delegate has done since its last request.
type activity struct {
	mu       sync.Mutex
	byCaller map[string]callerActivity
}

type callerActivity struct {
	touched  []string
	searched bool
}

// note records the paths of an allowed call. Of a command, any word that names
// something in the workspace counts.
func (a *activity) note(workspace string, req trust.Request) {
	touched := slices.Concat(req.Access.Reads, req.Access.Writes)
	words := strings.FieldsFunc(req.Access.Command, func(r rune) bool { return strings.ContainsRune(" \t\n;&|<>()'\"=", r) })
	for _, word := range words[:min(len(words), limits.CommandPathWords)] {
		if _, err := os.Lstat(paths.Real(workspace, word)); err == nil {
			touched = append(touched, word)
		}
	}
	if len(touched) == 0 || req.Session == "" {
		return
	}
	for i, path := range touched {
		touched[i] = paths.Real(workspace, path)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.byCaller == nil {
		a.byCaller = map[string]callerActivity{}
	}
	old := a.byCaller[req.Session]
	a.byCaller[req.Session] = callerActivity{append(old.touched, touched...), old.searched || req.Tool == "grep_search"}
}

func (a *activity) take(caller string) callerActivity {
	a.mu.Lock()
	defer a.mu.Unlock()
	defer delete(a.byCaller, caller)
	return a.byCaller[caller]
}

// nestedNews returns what a conversation's last calls made relevant: the
// instructions of their folders and, after a first search, code_graph.
func (s *Session) nestedNews(c *orchestrator.Conversation) string {
	recent := s.activity.take(c.ID())
	if len(recent.touched) == 0 {
		return ""
	}
	known := textSent(c)
	news := s.project.Nested(recent.touched, known)
	if news != "" {
		news = prompt("nested") + "\n" + news
	}
	if recent.searched && !strings.Contains(known, prompt("graph")) && s.offersGraph(c.ID()) {
		news = paragraphs(news, prompt("graph"))
	}
	return news
}

// textSent is the system prompt and all notes of a conversation's current context. Going
// by this, rather than by a record, stays right after a resume or a rewind.
func textSent(c *orchestrator.Conversation) string {
	if c == nil {
		return ""
	}
	texts := []string{c.System().Text}
	for _, m := range c.Messages() {
		texts = append(texts, m.Note)
	}
	return paragraphs(texts...)
}

// textSentTo is [textSent] for the conversation or delegate with an id.
func (s *Session) textSentTo(id string) string {
	if id == s.ID() {
		return textSent(s.Conversation())
	}
	from, _ := s.sessions.find(id) // one that is unknown has been told nothing
	return textSent(from.conversation)
}
