// Package demo shows a job being solved, kept as a tool, and then answered with no
// model, in a scratch workspace. Only the model's replies are scripted: all else is
// the real thing, and the tool's output is checked.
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
	return playAll(ctx, paths.Under(paths.Real("/", root)), out, emit)
}

func playAll(ctx context.Context, dirs paths.Dirs, out io.Writer, emit func(event.Event)) error {
	clean, err := generate(dirs.Workspace)
	if err != nil {
		return err
	}
	if err := trust.NewStore(dirs.TrustFile(), dirs.Workspace, false).Trust(); err != nil {
		return err
	}
	fmt.Fprintf(out, "Only the model's replies are scripted. Recall, the forge and the routine are real.\nA scratch workspace holds %d CSV files with mixed timestamp formats.\n", files)

	for _, scene := range scenes() {
		fmt.Fprintf(out, "\n%s\n\n> %s\n", scene.caption, scene.prompt)
		if err := playScene(ctx, dirs, scene, emit); err != nil {
			return err
		}
		if err := verify(dirs.Workspace, clean, scene.model.job); err != nil {
			return err
		}
		fmt.Fprintf(out, "Requests to the model: %d\n", scene.model.requests)
	}
	fmt.Fprintln(out, "\nEach file holds exactly the events that the data was made from. To use a real model,\nset a key such as ANTHROPIC_API_KEY, or pass --local, and run mentask.")
	return nil
}

// scene is one conversation, in a new agent.
type scene struct {
	caption, prompt string
	model           *script
	// accept has the user accept the proposed routine first.
	accept bool
}

func scenes() []scene {
	regional := func(region string) (string, job) {
		j := job{"events/" + region + "-*.csv", region + ".csv"}
		return fmt.Sprintf("Combine %s into %s, deduplicated and in UTC.", j.Pattern, j.Output), j
	}
	eu, euJob := regional("eu")
	us, usJob := regional("us")
	ap, apJob := regional("ap")
	return []scene{
		{
			caption: "1. Solved. The model looks at the data and writes a program.",
			prompt:  "Merge events/*.csv into all.csv, with times in UTC and no duplicates.", model: solveScript(job{"events/*.csv", "all.csv"}),
		},
		{caption: "2. Kept. On another day the job comes in other words, and mentask recalls the program.", prompt: eu, model: keepScript(euJob)},
		{caption: "3. Reused. The same words come with other values.", prompt: us, model: reuseScript(usJob)},
		{caption: "4. Free. The user accepts the routine, and no model is asked.", prompt: ap, model: &script{job: apJob}, accept: true},
	}
}

func playScene(ctx context.Context, dirs paths.Dirs, scene scene, emit func(event.Event)) error {
	session, err := app.Open(app.Options{
		Dirs: dirs,
		// An empty environment keeps the user's settings and Go toolchain out of it.
		Environ: []string{},
		Session: app.SessionOptions{
			Provider: scene.model, Emit: emit,
			// Every call is this package's own, in a scratch folder.
			Ask: func(context.Context, trust.Question) (trust.Answer, error) { return trust.Answer{Allow: true}, nil },
		},
	})
	if err != nil {
		return err
	}
	defer session.Close()
	if err := session.Connect(ctx); err != nil {
		return err
	}
	if scene.accept {
		if _, err := session.AcceptRoutines(ctx, toolName); err != nil {
			return err
		}
	}
	_, err = session.Run(ctx, llm.Message{Text: scene.prompt})
	return err
}
