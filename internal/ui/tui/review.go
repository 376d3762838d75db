package tui

import (
	"context"
	"errors"
	"fmt"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/internal/ui/tui/theme"
	"github.com/mentask-go/mentask/internal/ui/tui/transcript"
)

func (s *session) reviewChange(ctx context.Context, ref string) error {
	findings, err := s.agent.ReviewChange(ctx, ref)
	switch {
	case errors.Is(err, app.ErrNoChange):
		s.note("There is no change to review. /review REF takes all since a commit or branch.")
	case err != nil:
		return err
	case len(findings) == 0:
		s.note("The review found nothing.")
	default:
		s.screen.Show(func(t *transcript.Transcript) {
			for i, f := range findings {
				// Not as Markdown, which would take the * and _ out of a failing input.
				t.Print(theme.Hang(fmt.Sprintf("%d. ", i+1), "   ", termtext.Clean(f.String()), t.Width)...)
			}
			t.Note(`The agent knows these, so you can say "fix 1".`)
		})
	}
	return nil
}
