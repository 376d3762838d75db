package app

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/mentask-go/mentask/internal/builtin/project"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/tools"
)

// Attach reads a file that a prompt names. ByUser says that naming it was the user's yes.
func (s *Session) Attach(ctx context.Context, path string, byUser bool) tools.Result {
	args, _ := json.Marshal(map[string]string{"path": path}) // strings always encode
	return s.registry.Call(ctx, tools.Call{Name: "read_file", Arguments: args, Session: s.ID(), Principal: s.Principal(), ByUser: byUser, Emit: s.emit})
}

// AttachMentioned reads the files that a prompt names after an "@", and returns the
// note that hands them to the model.
func (s *Session) AttachMentioned(ctx context.Context, prompt string) string {
	return s.attachMentions(ctx, prompt, "")
}

// attachMentions reads the files that a definition names after an "@". Those that
// the user typed are left to the front end, as in any prompt.
func (s *Session) attachMentions(ctx context.Context, text, typed string) (note string) {
	done := project.Mentions(typed)
	for _, path := range project.Mentions(text) {
		if slices.Contains(done, path) || len(done) >= limits.Attachments || !s.project.IsFile(path) {
			continue
		}
		done = append(done, path)
		note += fmt.Sprintf("read_file %q gave:\n%s\n", path, s.Attach(ctx, path, false).Content)
	}
	return note
}
