package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mentask-go/mentask/internal/store"
	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/internal/ui/export"
)

const timeLayout = "2006-01-02 15:04"

func (e *env) sessionsCommand() *cobra.Command {
	return group("sessions", "List, search, export and delete stored conversations",
		e.sessionsList(), e.sessionsSearch(), e.sessionsShow(), e.sessionsExport(), e.sessionsFork(), e.sessionsDelete())
}

// withStore runs f on the database, without opening a session. If there is no database,
// f gets an empty one in memory.
func (e *env) withStore(f func(s *store.Store, workspace string) error) error {
	dirs, err := e.dirs()
	if err != nil {
		return err
	}
	opts := store.Options{Path: dirs.Database(), Workspace: dirs.Workspace, Notify: func(text string) { fmt.Fprintln(e.stderr, termtext.Clean(text)) }}
	if _, err := os.Stat(opts.Path); errors.Is(err, os.ErrNotExist) {
		opts.Path = ""
	}
	s, err := store.Open(opts)
	if err != nil {
		return err
	}
	return errors.Join(f(s, dirs.Workspace), s.Close())
}

// listFlags holds the flags of list and search.
type listFlags struct {
	all   bool
	limit int
}

func (l *listFlags) addTo(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVarP(&l.all, "all", "a", false, "in every workspace, not just this one")
	cmd.Flags().IntVarP(&l.limit, "limit", "n", 0, "show at most `N`")
	return cmd
}

func (l *listFlags) filter(workspace string) store.Filter {
	if l.all {
		workspace = ""
	}
	return store.Filter{Workspace: workspace, Limit: l.limit}
}

// printConversations prints items, each of which is a conversation and a text.
func printConversations[T any](e *env, l *listFlags, items []T, column string, split func(T) (store.Conversation, string)) error {
	header, where := "ID UPDATED MESSAGES "+column, " in this workspace; --all looks in every one"
	if l.all {
		header, where = "ID UPDATED MESSAGES WORKSPACE "+column, ""
	}
	if len(items) == 0 && !e.json {
		fmt.Fprintf(e.stderr, "No conversation was found%s.\n", where)
	}
	return printList(e, items, header, func(item T) []string {
		c, text := split(item)
		row := []string{c.ID, c.Updated.Format(timeLayout), strconv.Itoa(c.Messages)}
		if l.all {
			row = append(row, c.Workspace)
		}
		return append(row, text)
	})
}

func (e *env) sessionsList() *cobra.Command {
	var l listFlags
	return l.addTo(&cobra.Command{
		Use: "list", Short: "List conversations, the latest first", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return e.withStore(func(s *store.Store, workspace string) error {
				all, err := s.List(cmd.Context(), l.filter(workspace))
				if err != nil {
					return err
				}
				return printConversations(e, &l, all, "TITLE", func(c store.Conversation) (store.Conversation, string) { return c, c.Title })
			})
		},
	})
}

func (e *env) sessionsSearch() *cobra.Command {
	var l listFlags
	return l.addTo(&cobra.Command{
		Use: "search WORD...", Short: "Find conversations in which a message has all the words", Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return e.withStore(func(s *store.Store, workspace string) error {
				hits, err := s.Search(cmd.Context(), strings.Join(args, " "), l.filter(workspace))
				if err != nil {
					return err
				}
				return printConversations(e, &l, hits, "MATCH", func(h store.Hit) (store.Conversation, string) { return h.Conversation, h.Snippet })
			})
		},
	})
}

// conversationCommand acts on the conversation that its argument names, or else the latest.
func (e *env) conversationCommand(name, short string, run func(context.Context, *store.Store, store.Conversation) error) *cobra.Command {
	return &cobra.Command{
		Use: name + " [ID]", Short: short, Args: cobra.MaximumNArgs(1), ValidArgsFunction: e.completeConversation,
		Long: short + ".\n\nThe start of an ID is enough. With none, it is this workspace's latest.",
		RunE: func(cmd *cobra.Command, args []string) error {
			return e.withStore(func(s *store.Store, _ string) error {
				c, err := s.Pick(cmd.Context(), strings.Join(args, ""))
				if err != nil {
					return err
				}
				return run(cmd.Context(), s, c)
			})
		},
	}
}

func (e *env) completeConversation(cmd *cobra.Command, _ []string, _ string) (ids []cobra.Completion, _ cobra.ShellCompDirective) {
	_ = e.withStore(func(s *store.Store, workspace string) error { // completion has no place for an error
		all, err := s.List(cmd.Context(), store.Filter{Workspace: workspace})
		for _, c := range all {
			ids = append(ids, cobra.CompletionWithDesc(c.ID, termtext.Line(c.Title)))
		}
		return err
	})
	return ids, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}

func (e *env) sessionsShow() *cobra.Command {
	return e.conversationCommand("show", "Print a conversation, with tool results shortened", func(ctx context.Context, s *store.Store, c store.Conversation) error {
		entries, err := s.Transcript(ctx, c.ID)
		switch {
		case err != nil:
			return err
		case e.json:
			return e.printJSON(entries)
		}
		_, err = io.WriteString(e.stdout, export.Plain(c, entries))
		return err
	})
}

func (e *env) sessionsExport() *cobra.Command {
	var format string
	cmd := e.conversationCommand("export", "Print a whole conversation as Markdown or JSONL", func(ctx context.Context, s *store.Store, c store.Conversation) error {
		entries, err := s.Transcript(ctx, c.ID)
		if err != nil {
			return err
		}
		if format != "jsonl" && !e.json {
			_, err = io.WriteString(e.stdout, export.Markdown(c, entries))
			return err
		}
		for _, entry := range entries {
			if err := e.printJSON(entry); err != nil {
				return err
			}
		}
		return nil
	})
	cmd.Flags().StringVar(&format, "format", "markdown", "`FORMAT` is markdown or jsonl; --json means jsonl")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if format = strings.ToLower(format); format != "markdown" && format != "md" && format != "jsonl" {
			return usageErrorf("there is no format %q; use markdown or jsonl", format)
		}
		return nil
	}
	return cmd
}

func (e *env) sessionsFork() *cobra.Command {
	return e.conversationCommand("fork", "Copy a conversation and print the copy's ID, for --resume", func(ctx context.Context, s *store.Store, c store.Conversation) error {
		id, err := s.Fork(ctx, c.ID)
		if err == nil {
			c, err = s.Find(ctx, id)
		}
		switch {
		case err != nil:
			return err
		case e.json:
			return e.printJSON(c)
		}
		_, err = fmt.Fprintln(e.stdout, id)
		return err
	})
}
