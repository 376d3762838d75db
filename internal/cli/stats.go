package cli

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/store"
)

func (e *env) statsCommand() *cobra.Command {
	var by string
	var days int
	cmd := &cobra.Command{
		Use: "stats", Short: "Show tokens, cache hits and cost, and what fills the prompt", Args: cobra.NoArgs,
		Long: "Show tokens, cache hits and cost by day, model and workspace, what each of this folder's\nplugins has cost and saved in all, and what fills the prompt.\n\n" +
			"The prompt is that of a new conversation here, or with --continue or --resume that of a stored one.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			tables := []string{"day", "model", "workspace", "tool", "prompt"}
			switch {
			case days < 0 || by != "" && !slices.Contains(tables, by):
				return usageErrorf("--by takes day, model, workspace, tool or prompt, and --days a number from 0")
			case by != "" || e.json:
				tables = []string{by}
			}
			var since time.Time
			if year, month, day := time.Now().Date(); days > 0 {
				since = time.Date(year, month, day-days+1, 0, 0, 0, 0, time.Local)
			}
			return e.withStore(func(s *store.Store, _ string) error { return e.printStats(cmd.Context(), s, tables, since) })
		},
	}
	cmd.Flags().StringVar(&by, "by", "", "show one `TABLE`: day, model, workspace, tool or prompt")
	cmd.Flags().IntVar(&days, "days", 30, "count the last `N` days; 0 counts all")
	return cmd
}

func (e *env) printStats(ctx context.Context, s *store.Store, tables []string, since time.Time) error {
	for i, table := range tables {
		if table == "prompt" {
			return e.printPromptParts(ctx, s)
		}
		if table == "tool" {
			if err := e.printSavings(ctx, s, len(tables) > 1); err != nil {
				return err
			}
			continue
		}
		rows, err := s.Usage(ctx, store.Group(table), since)
		if err == nil {
			err = printList(e, rows, strings.ToUpper(table)+" REQUESTS INPUT CACHED OUTPUT COST", usageRow)
		}
		switch {
		case err != nil:
			return err
		case e.json:
		case len(rows) == 0 && i == 0:
			fmt.Fprint(e.stdout, "No requests were made in this time.\n\n")
		case len(rows) > 0 && i+1 < len(tables):
			fmt.Fprintln(e.stdout)
		}
	}
	return nil
}

// printSavings shows tokens. A negative saving is a loss.
func (e *env) printSavings(ctx context.Context, s *store.Store, moreFollows bool) error {
	savings, err := s.Savings(ctx)
	if err != nil {
		return err
	}
	known := func(tokens *int) string {
		if tokens == nil {
			return "unknown"
		}
		return strconv.Itoa(*tokens)
	}
	err = printList(e, savings, "TOOL TO-MAKE TURNS SPENT TURN-WITHOUT SAVED", func(v store.Saving) []string {
		return []string{v.Plugin, strconv.Itoa(v.Made), strconv.Itoa(v.Turns), strconv.Itoa(v.Spent), known(v.Without), known(v.Saved)}
	})
	if len(savings) > 0 && moreFollows {
		fmt.Fprintln(e.stdout)
	}
	return err
}

func usageRow(t store.Totals) []string {
	cost := "unknown"
	if t.Cost != nil {
		if cost = fmt.Sprintf("$%.4f", *t.Cost); t.Unpriced > 0 {
			cost += fmt.Sprintf(" + %d unknown", t.Unpriced)
		}
	}
	return []string{
		t.Key, strconv.Itoa(t.Requests), strconv.FormatInt(t.Input, 10),
		fmt.Sprintf("%d (%s)", t.Cached, percent(t.Cached, t.Input)), strconv.FormatInt(t.Output, 10), cost,
	}
}

func percent(part, whole int64) string {
	return fmt.Sprintf("%.0f%%", 100*float64(part)/float64(max(whole, 1)))
}

func (e *env) printPromptParts(ctx context.Context, s *store.Store) error {
	return e.withSession(nil, func(session *app.Session) error {
		messages := session.Opening(ctx)
		if e.opts.Session.Continue || e.opts.Session.Resume != "" {
			c, err := s.Pick(ctx, e.opts.Session.Resume)
			if err == nil {
				messages, err = s.Load(ctx, c.ID)
			}
			if err != nil {
				return err
			}
		}
		parts, total := session.Parts(messages), 0
		for _, p := range parts {
			total += p.Bytes
		}
		return printList(e, parts, "PROMPT BYTES SHARE", func(p app.Part) []string {
			return []string{p.Name, strconv.Itoa(p.Bytes), percent(int64(p.Bytes), int64(total))}
		})
	})
}
