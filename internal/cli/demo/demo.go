// Package demo forges and reuses a tool in a scratch workspace, with no key. Only
// the model's replies are scripted: the loop, the gate, the forge and the worker
// are the real ones, and the tool's output is checked.
package demo

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/trust"
)

// Run plays the demo, telling the story to out and giving the agent's events to emit.
func Run(ctx context.Context, out io.Writer, emit func(event.Event)) error {
	root, err := os.MkdirTemp("", "mentask-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)
	dirs := paths.Under(paths.Real("/", root))
	clean, err := generate(dirs.Workspace)
	if err != nil {
		return err
	}
	if err := trust.NewStore(dirs.TrustFile(), dirs.Workspace, false).Trust(); err != nil {
		return err
	}
	fmt.Fprintf(out, "Only the model's replies are scripted. The loop, the forge and the worker are real.\nA scratch workspace holds %d CSV files with mixed timestamp formats.\n", files)

	for i, turn := range []struct {
		prompt string
		model  *script
	}{
		{"Merge events/*.csv into all.csv, with times in UTC and no duplicates.", forging(job{"events/*.csv", "all.csv"})},
		{"Now the same for the EU files alone, into eu.csv.", reusing(job{"events/eu-*.csv", "eu.csv"})},
	} {
		if i > 0 {
			fmt.Fprintln(out, "\nA new agent starts, as it would the next day, and finds the tool in .mentask/plugins.")
		}
		fmt.Fprintf(out, "\n> %s\n", turn.prompt)
		if err := play(ctx, dirs, turn.model, turn.prompt, emit); err != nil {
			return err
		}
		if err := verify(dirs.Workspace, clean, turn.model.job); err != nil {
			return err
		}
	}
	fmt.Fprintln(out, "\nBoth files hold exactly the events that the data was made from. To use a real model,\nset a key such as ANTHROPIC_API_KEY, or pass --local, and run mentask.")
	return nil
}

func play(ctx context.Context, dirs paths.Dirs, model llm.Provider, prompt string, emit func(event.Event)) error {
	a, err := app.Open(app.Options{
		Dirs: dirs,
		// An empty environment keeps the user's settings and Go toolchain out of it.
		Environ: []string{},
		Session: app.SessionOptions{
			Provider: model, Emit: emit,
			// Every call is this package's own, in a scratch folder.
			Ask: func(context.Context, trust.Question) (trust.Answer, error) { return trust.Answer{Allow: true}, nil },
		},
	})
	if err != nil {
		return err
	}
	defer a.Close()
	if err := a.Connect(ctx); err != nil {
		return err
	}
	_, err = a.Run(ctx, llm.Message{Text: prompt})
	return err
}
