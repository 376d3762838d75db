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
	// paused is set once the output may be a crash report. The forge cuts that from the
	// output, and gives a clearer message instead.
	paused bool
}

func (l *liveOutput) follow(opts *app.Options) {
	withoutNotices("plugin", "trust")(opts)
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
		l.paused = l.paused || strings.Contains(text, mark)
	}
	if !l.paused {
		l.shown.WriteString(text)
		fmt.Fprint(l.to, l.cleaner.Clean(text))
	}
}

// finish prints the part of output that has not been shown, and ends the line. What was
// shown is a prefix of output, unless a secret was masked in one of them.
func (l *liveOutput) finish(output string) {
	rest, continues := strings.CutPrefix(output, l.shown.String())
	if !continues && !l.paused {
		rest = ""
	}
	fmt.Fprint(l.to, l.cleaner.Clean(rest)+l.cleaner.Flush())
	if all := l.shown.String() + rest; all != "" && !strings.HasSuffix(all, "\n") {
		fmt.Fprintln(l.to)
	}
}
