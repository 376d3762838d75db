package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/sys/termtext"
)

// liveOutput shows what a plugin prints while it runs.
type liveOutput struct {
	to      io.Writer
	cleaner termtext.Cleaner
	shown   strings.Builder
	// held is set from what may be the report of a crash on, which the forge
	// cuts from the output and words better.
	held bool
}

func (l *liveOutput) follow(opts *app.Options) {
	withoutPluginNotices(opts)
	emit := opts.Session.Emit
	opts.Session.Emit = func(ev event.Event) {
		if ev.Type == event.Progress && ev.Kind == "output" && ev.Parent == "" {
			l.add(ev.Text)
		}
		emit(ev)
	}
}

func (l *liveOutput) add(text string) {
	for _, mark := range []string{"panic: ", "fatal error: ", "runtime: ", "SIGSEGV: "} {
		l.held = l.held || strings.Contains(text, mark)
	}
	if !l.held {
		l.shown.WriteString(text)
		fmt.Fprint(l.to, l.cleaner.Clean(text))
	}
}

// finish shows the rest of output, and ends the line. What was shown differs
// from its start only where a secret was masked.
func (l *liveOutput) finish(output string) {
	rest, continues := strings.CutPrefix(output, l.shown.String())
	if !continues && !l.held {
		rest = ""
	}
	fmt.Fprint(l.to, l.cleaner.Clean(rest)+l.cleaner.Flush())
	if all := l.shown.String() + rest; all != "" && !strings.HasSuffix(all, "\n") {
		fmt.Fprintln(l.to)
	}
}
