package tui

import (
	"context"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/ui/tui/screen"
	"github.com/mentask-go/mentask/internal/ui/tui/transcript"
)

// offerTrust asks about trust at the start of a session, if the folder has something to
// enable.
func (s *session) offerTrust(ctx context.Context) error {
	if review := s.agent.Review(); len(review.Pending) > 0 {
		return s.askTrust(ctx, review)
	}
	return nil
}

func (s *session) trust(ctx context.Context, _ string) error {
	review := s.agent.Review()
	if review.Trusted && len(review.Pending) == 0 {
		s.note("%s", review)
		return nil
	}
	return s.askTrust(ctx, review)
}

func (s *session) askTrust(ctx context.Context, review app.Review) error {
	s.screen.Show(func(t *transcript.Transcript) { t.Text(review.String()) })
	question := "Trust this folder?"
	if review.Trusted {
		question = "Approve these?"
	}
	choices := screen.YesOrNo()
	if len(review.Separate()) > 0 {
		choices = slices.Insert(choices, 1, screen.Item{Name: "e", About: "each by itself: read it, then say yes or no"})
	}
	answer, _ := s.screen.Letter(ctx, question, choices) // no answer is a no
	var declined []app.ReviewEntry
	if answer == "e" {
		declined, answer = s.reviewEach(ctx, review)
	}
	if answer != "y" {
		s.note("None of that is enabled. /trust asks again.")
		return nil
	}
	note, err := s.agent.ApproveExcept(review, declined)
	if err == nil {
		s.note("%s", strings.TrimSpace("The folder is trusted. /untrust takes that back. "+note))
	}
	return err
}

// reviewEach asks about each entry. Its answer is "y" if the rest are to be approved.
func (s *session) reviewEach(ctx context.Context, review app.Review) (declined []app.ReviewEntry, answer string) {
	choices := append([]screen.Item{{Name: "r", About: "read it"}}, screen.YesOrNo()...)
	for _, entry := range review.Separate() {
		ask := func() string {
			letter, _ := s.screen.Letter(ctx, "Approve "+entry.Title(), choices) // no answer ends the review
			return letter
		}
		for answer = ask(); answer == "r"; answer = ask() {
			s.screen.Show(func(t *transcript.Transcript) { t.Text(entry.Text()) })
		}
		switch answer {
		case "":
			return nil, ""
		case "n":
			declined = append(declined, entry)
		}
	}
	if answer = "y"; !review.Trusted {
		answer, _ = s.screen.Letter(ctx, "Trust this folder, with what you approved?", screen.YesOrNo()) // no answer is a no
	}
	return declined, answer
}

func (s *session) untrust(context.Context, string) error {
	if err := s.agent.Untrust(); err != nil {
		return err
	}
	s.note("The folder is no longer trusted: its plugins, hooks, servers and rules are off.")
	return nil
}
