package app

import "context"

// AttachMentioned reads the files that a prompt names after an "@", and returns the
// note that hands them to the model.
func (s *Session) AttachMentioned(ctx context.Context, prompt string) string {
	return s.attachMentions(ctx, prompt, "")
}
