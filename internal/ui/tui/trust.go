package tui

import (
	"context"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/ui/tui/transcript"
)

// offerTrust asks at the start, and only if the folder has something to enable.
func (s *session) offerTrust(ctx context.Context) error {
	if review := s.agent.Review(); len(review.Pending) > 0 {
		return s.review(ctx, review)
	}
	return nil
}

func (s *session) trust(ctx context.Context, _ string) error {
	review := s.agent.Review()
	if review.Trusted && len(review.Pending) == 0 {
		s.note("%s", review)
		return nil
	}
	return s.review(ctx, review)
}

func (s *session) review(ctx context.Context, review app.Review) error {
	s.screen.Show(func(t *transcript.Transcript) { t.Text(review.String()) })
	question := "Trust this folder?"
	if review.Trusted {
		question = "Approve these?"
	}
	if yes, _ := s.screen.Confirm(ctx, question); !yes {
		s.note("None of that is enabled. /trust asks again.")
		return nil
	}
	if err := s.agent.Approve(review); err != nil {
		return err
	}
	s.note("The folder is trusted. /untrust takes that back.")
	return nil
}

func (s *session) untrust(context.Context, string) error {
	if err := s.agent.Untrust(); err != nil {
		return err
	}
	s.note("The folder is no longer trusted: its plugins, hooks, servers and rules are off.")
	return nil
}

func (s *session) initProject(context.Context, string) error {
	created, err := config.Init(s.agent.Dirs())
	switch {
	case err != nil:
	case created:
		s.note("Created .mentask/config.toml. Edit it, then /trust puts it in force.")
	default:
		s.note(".mentask/config.toml exists already, and was left as it is.")
	}
	return err
}
