package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mentask-go/mentask/internal/builtin/shelltool"
	"github.com/mentask-go/mentask/internal/snapshot"
	"github.com/mentask-go/mentask/internal/store"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/internal/ui/tui/editor"
	"github.com/mentask-go/mentask/llm"
)

func (e *env) sessionsDelete() *cobra.Command {
	return &cobra.Command{
		Use: "delete ID...", Short: "Delete conversations for good", Args: cobra.MinimumNArgs(1), ValidArgsFunction: e.completeConversation,
		RunE: func(cmd *cobra.Command, args []string) error {
			return e.withStore(func(s *store.Store, _ string) error { return e.deleteConversations(cmd.Context(), s, args) })
		},
	}
}

// deleteConversations deletes none unless every ID names one.
func (e *env) deleteConversations(ctx context.Context, s *store.Store, args []string) error {
	dirs, err := e.dirs()
	if err != nil {
		return err
	}
	var named []store.Conversation
	var ids []string
	transcripts := map[string][]store.Entry{}
	for _, arg := range args {
		c, err := s.Find(ctx, arg)
		if err != nil {
			return err
		}
		if !slices.Contains(ids, c.ID) {
			named, ids = append(named, c), append(ids, c.ID)
			transcripts[c.ID], _ = s.Transcript(ctx, c.ID) // a damaged conversation can be deleted too
		}
	}
	if err := s.Delete(ctx, ids...); err != nil {
		return err
	}
	for _, c := range named {
		dirs.Workspace = c.Workspace
		if err := deleteTraces(dirs, c.ID, transcripts[c.ID]); err != nil {
			return fmt.Errorf("%s was deleted, but some of its prompts or saved output may remain: %w", c.ID, err)
		}
		if !e.json {
			fmt.Fprintf(e.stdout, "Deleted %s: %s\n", c.ID, termtext.Line(c.Title))
		}
	}
	if e.json {
		return e.printJSON(named)
	}
	return nil
}

// deleteTraces deletes what a conversation left outside the database. What earlier
// releases saved does not name its conversation, and is found by the transcript.
func deleteTraces(dirs paths.Dirs, conversation string, transcript []store.Entry) error {
	var prompts []string
	for _, entry := range transcript {
		if entry.Role == llm.User {
			prompts = append(prompts, entry.Text)
		}
	}
	isOldOutput := func(name string) bool {
		return !shelltool.HasOwner(name) && slices.ContainsFunc(transcript, func(entry store.Entry) bool {
			return entry.Role == llm.Tool && strings.Contains(entry.Text, filepath.Join(dirs.Output(), name))
		})
	}
	return errors.Join(
		shelltool.OwnerOf(conversation).Delete(dirs),
		os.RemoveAll(dirs.Attachments(conversation)),
		os.RemoveAll(dirs.Events(conversation)),
		shelltool.DeleteOutput(dirs, isOldOutput),
		editor.HistoryFile(dirs.PromptHistory()).Delete(conversation, prompts),
		snapshot.New(snapshot.Options{Dirs: dirs}).Anonymize(conversation),
	)
}
