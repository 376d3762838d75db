package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/mentask-go/mentask/internal/ui/tui"
)

func (e *env) interactive(cmd *cobra.Command, args []string) error {
	if e.json {
		return usageErrorf(`a session has no JSON form; use "mentask run --json PROMPT"`)
	}
	if e.debug && isTerminal(e.stderr) {
		return usageErrorf("--debug would write over the session; send it to a file, as in: mentask --debug 2>debug.log")
	}
	opts, err := e.options()
	if err != nil {
		return err
	}
	cfg, err := e.config()
	if err != nil {
		return err
	}
	reason, err := tui.Run(cmd.Context(), tui.Options{
		Agent: opts, Config: cfg, In: e.stdin, Out: e.stdout, Prompt: strings.Join(args, " "), Version: version(),
		Typing: isTerminal(e.stdin), Watching: isTerminal(e.stdout), Plain: e.plain,
	})
	if err != nil {
		return err
	}
	return exitFor(reason)
}
