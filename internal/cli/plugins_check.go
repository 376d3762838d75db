package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mentask-go/mentask/forge"
	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/sys/termtext"
)

// targetsOrAll returns the targets, or with none the names of all plugins not disabled.
func targetsOrAll(session *app.Session, targets []string) []string {
	if len(targets) > 0 {
		return targets
	}
	for _, p := range session.Forge().List() {
		if p.Status != "disabled" {
			targets = append(targets, p.Name)
		}
	}
	return slices.Compact(targets)
}

func (e *env) checkPlugins(ctx context.Context, session *app.Session, args []string) error {
	reports := []pluginReport{}
	for _, target := range targetsOrAll(session, args) {
		r := reportOf(session.Forge().Check(ctx, pluginTarget(session, target)))
		if r.Plugin = target; r.Note != "" {
			r.Note = "it runs only natively: " + r.Note
		}
		reports = append(reports, r)
	}
	var err error
	if e.json && len(args) == 1 {
		err = e.printJSON(reports[0])
	} else {
		err = e.printReports(reports)
	}
	if err != nil {
		return err
	}
	return pluginExit(ctx, reports...)
}

func (e *env) pluginTestCommand() *cobra.Command {
	var opts forge.RunOptions
	return withRunFlags(e.pluginCommand("test [NAME|PATH]...", "Run the examples of plugins; all by default", cobra.ArbitraryArgs, func(ctx context.Context, session *app.Session, args []string) error {
		reports := []pluginReport{}
		for _, target := range targetsOrAll(session, args) {
			outcomes := session.Forge().Test(ctx, pluginTarget(session, target), opts)
			if len(outcomes) == 0 {
				reports = append(reports, pluginReport{Plugin: target, OK: true, Note: "it has no examples"})
			}
			for i, o := range outcomes {
				r := reportOf(o)
				if r.Plugin = target; len(outcomes) > 1 || o.Engine != "" {
					r.Example = i + 1
				}
				reports = append(reports, r)
			}
		}
		if err := e.printReports(reports); err != nil {
			return err
		}
		return pluginExit(ctx, reports...)
	}), &opts)
}

func (e *env) printReports(reports []pluginReport) error {
	if e.json {
		return e.printJSON(reports)
	}
	for _, r := range reports {
		line := "ok    " + r.Plugin
		if !r.OK {
			line = "FAIL  " + r.Plugin
		}
		if r.Example > 0 {
			line += fmt.Sprintf(", example %d", r.Example)
		}
		if !r.OK {
			line += fmt.Sprintf(": %s: %s", r.Error.Stage, strings.ReplaceAll(r.Error.Message, "\n", "\n      "))
		} else if r.Note != "" {
			line += ": " + r.Note
		}
		if _, err := fmt.Fprintln(e.stdout, termtext.Clean(line)); err != nil {
			return err
		}
	}
	return nil
}
