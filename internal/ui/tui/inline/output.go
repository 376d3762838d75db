package inline

import (
	"bytes"
	"slices"
	"sync/atomic"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"
)

// output is the terminal, with a way to park the cursor out of sight.
//
// When a window narrows, most terminals wrap the rows already drawn, and a redraw
// that counts rows up from the cursor leaves some behind. With the cursor on the
// first row there is nothing to count. Bubble Tea can place the cursor or hide it
// but not both, so here it is placed, and kept from being shown.
type output struct {
	term.File
	// parked is what the view wants, and hidden what the terminal was last told.
	parked, hidden atomic.Bool
}

func (o *output) Write(p []byte) (int, error) {
	frame, parked := p, o.parked.Load()
	switch wasHidden := o.hidden.Swap(parked); {
	case parked:
		frame = append([]byte(ansi.HideCursor), bytes.ReplaceAll(p, []byte(ansi.ShowCursor), nil)...)
	case wasHidden:
		frame = slices.Concat(p, []byte(ansi.ShowCursor))
	}
	_, err := o.File.Write(frame)
	return len(p), err
}
