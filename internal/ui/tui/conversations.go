package tui

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/store"
	"github.com/mentask-go/mentask/internal/ui/tui/screen"
	"github.com/mentask-go/mentask/internal/ui/tui/transcript"
)

func (s *session) clear(ctx context.Context, _ string) error {
	if err := s.agent.Clear(ctx); err != nil {
		return err
	}
	s.screen.Update(func(st *screen.Status) { st.Level = "" })
	s.note("This is a new conversation. /resume goes back to an earlier one.")
	return nil
}

func (s *session) compact(ctx context.Context, focus string) error {
	return s.agent.Conversation().Compact(ctx, focus)
}

func (s *session) sessions(ctx context.Context, words string) error {
	found, err := s.findConversations(ctx, words)
	if err != nil {
		return err
	}
	var rows [][]string
	for _, c := range found[:min(len(found), limits.ReplayMessages)] {
		rows = append(rows, []string{c.ID, age(c.Updated), c.Title})
	}
	s.table("Conversations (/resume opens one)", rows)
	return nil
}

func (s *session) resume(ctx context.Context, wanted string) error {
	c, err := s.agent.Store().Find(ctx, wanted)
	if wanted == "" || err != nil {
		if c, err = s.chooseConversation(ctx, wanted); err != nil {
			return err
		}
	}
	if err := s.agent.Resume(ctx, c.ID); err != nil {
		return err
	}
	s.replay()
	return nil
}

func (s *session) chooseConversation(ctx context.Context, words string) (store.Conversation, error) {
	found, err := s.findConversations(ctx, words)
	if err != nil {
		return store.Conversation{}, err
	}
	menu := screen.Menu{Title: "Resume"}
	for _, c := range found {
		about := age(c.Updated) + " · " + transcript.Count(c.Messages, "message")
		if c.ID == s.agent.ID() {
			about = "this one"
		}
		menu.Items = append(menu.Items, screen.Item{Name: c.Title, About: about})
	}
	i, err := s.screen.Choose(ctx, menu)
	if err != nil {
		return store.Conversation{}, err
	}
	return found[i], nil
}

// findConversations lists or searches the workspace's conversations. Finding none is an
// error.
func (s *session) findConversations(ctx context.Context, words string) (found []store.Conversation, err error) {
	filter := store.Filter{Workspace: s.agent.Dirs().Workspace, Limit: limits.ListedConversations}
	if words == "" {
		if found, err = s.agent.Store().List(ctx, filter); err == nil && len(found) == 0 {
			err = errors.New("this folder has no stored conversation yet")
		}
		return found, err
	}
	hits, err := s.agent.Store().Search(ctx, words, filter)
	for _, hit := range hits {
		found = append(found, hit.Conversation)
	}
	if err == nil && len(found) == 0 {
		err = fmt.Errorf("no conversation of this folder has %q", words)
	}
	return found, err
}

func (s *session) replay() {
	c := s.agent.Conversation()
	if messages := c.Messages(); len(messages) > 0 {
		s.screen.Show(func(t *transcript.Transcript) { t.Replay(messages, s.agent.Registry().Describe) })
		s.note("Resumed %s.", c.ID())
	}
}

func age(t time.Time) string {
	switch d := time.Since(t); {
	case d < time.Minute:
		return "just now"
	case d < time.Hour:
		return transcript.Count(int(d.Minutes()), "minute") + " ago"
	case d < 24*time.Hour:
		return transcript.Count(int(d.Hours()), "hour") + " ago"
	}
	return t.Local().Format(time.DateOnly)
}

// sideQuestion is /btw: it answers a question outside the conversation.
func (s *session) sideQuestion(ctx context.Context, question string) error {
	if question == "" {
		return errors.New("give a question, as in: /btw what does EAGAIN mean?")
	}
	answer, err := s.agent.AskAside(ctx, question)
	if err != nil {
		return err
	}
	s.screen.Show(func(t *transcript.Transcript) {
		t.Note("By the way, outside the conversation: " + question)
		t.Markdown(answer)
	})
	return nil
}
