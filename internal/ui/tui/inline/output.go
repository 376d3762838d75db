package inline

import (
	"bytes"
	"slices"
	"sync/atomic"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"
)

// output writes to the terminal, and can hide the cursor while it stays on the first
// row.
//
// When a window narrows, most terminals wrap the rows already drawn, and a redraw
// that counts rows up from the cursor leaves some behind. With the cursor on the
// first row there is nothing to count. Bubble Tea can place the cursor or hide it
// but not both, so here it is placed, and kept from being shown.
type output struct {
	term.File
	// hide is what the view wants, and hidden what the terminal was last told.
	hide, hidden atomic.Bool
}

func (o *output) Write(p []byte) (int, error) {
	frame, hide := p, o.hide.Load()
	switch wasHidden := o.hidden.Swap(hide); {
	case hide:
		frame = append([]byte(ansi.HideCursor), bytes.ReplaceAll(p, []byte(ansi.ShowCursor), nil)...)
	case wasHidden:
		frame = slices.Concat(p, []byte(ansi.ShowCursor))
	}
	_, err := o.File.Write(frame)
	return len(p), err
}
