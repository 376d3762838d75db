package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/mentask-go/mentask/internal/cli/demo"
	"github.com/mentask-go/mentask/internal/ui/headless"
	"github.com/mentask-go/mentask/internal/ui/web"
)

func (e *env) demoCommand() *cobra.Command {
	var inBrowser bool
	var listen string
	cmd := &cobra.Command{
		Use: "demo", Short: "Watch a job being solved, kept and then done for free, with no key", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if inBrowser {
				return e.serveDemo(cmd.Context(), listen)
			}
			if e.json {
				return demo.Run(cmd.Context(), e.stderr, headless.NewJSON(e.stdout, e.stderr).Emit)
			}
			return demo.Run(cmd.Context(), e.stdout, headless.NewText(e.stdout, e.stdout).Emit)
		},
	}
	cmd.Flags().BoolVar(&inBrowser, "web", false, "open the demo's workspace in a browser, and keep serving it")
	cmd.Flags().StringVar(&listen, "listen", "127.0.0.1:0", "with --web, the loopback `ADDRESS:PORT` to listen on; port 0 takes a free one")
	return cmd
}

func (e *env) serveDemo(ctx context.Context, listen string) error {
	root, err := os.MkdirTemp("", "mentask-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)
	fmt.Fprintln(e.stderr, "Preparing a scratch workspace. Only the model is scripted, and its tokens are estimates.")
	opts, prompts, err := demo.Prepare(ctx, root)
	if err != nil {
		return err
	}
	opts.Version = version()
	return e.serve(ctx, opts, serverOptions{Options: web.Options{Listen: listen, Suggestions: prompts}, openBrowser: !e.json && isTerminal(e.stdout)})
}
