// Package screen is what an interactive session needs from a terminal. Packages
// inline and plain implement it, so that every command works in both.
package screen

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/mentask-go/mentask/internal/ui/tui/transcript"
	"github.com/mentask-go/mentask/trust"
)

// Screen is a terminal. Its methods can be called from any goroutine, and take
// effect in order. Those that ask wait for the user, one at a time.
type Screen interface {
	// Run holds the terminal while session runs, and restores it afterwards.
	Run(ctx context.Context, session func(context.Context) error) error
	// Inputs delivers what the user does at the prompt.
	Inputs() <-chan Input
	// Sigint passes on that signal, whose meaning depends on the terminal's mode.
	Sigint()

	// Show changes the transcript, and Update the status.
	Show(func(*transcript.Transcript))
	Update(func(*Status))
	// Draft hands text back to the user to edit.
	Draft(text string)
	// SetTheme takes "auto", "dark" or "light".
	SetTheme(name string)

	// Approve asks the gate's question.
	Approve(context.Context, trust.Question) (trust.Answer, error)
	// Letter returns one of the choices, each named by its letter. Text that was typed
	// ahead cannot answer it.
	Letter(ctx context.Context, question string, choices []Item) (string, error)
	// Choose returns the index of an item.
	Choose(context.Context, Menu) (int, error)
	// Ask returns a line of text.
	Ask(context.Context, Field) (string, error)
	// Edit returns text as the user has changed it in an editor.
	Edit(ctx context.Context, text string) (string, error)
}

// ErrDismissed reports that the user closed a menu or a field without answering.
var ErrDismissed = errors.New("dismissed")

// Input is one thing that the user did at the prompt.
type Input struct {
	Kind InputKind
	Text string
}

// InputKind says what an [Input] asks for.
type InputKind int

// The kinds of input.
const (
	Submit     InputKind = iota // Text, which steers a running turn
	Queue                       // Text, which waits for a running turn to end
	Line                        // Text from a pipe, which runs by itself after all before it
	Interrupt                   // stop the work under way
	Background                  // turn the running command into a background job
	NextMode                    // go to the next permission mode
	Quit                        // leave now
	Abort                       // leave now, because of a signal
	End                         // there is no more input: leave when the work is done
)

// Item is an entry of a menu.
type Item struct{ Name, About string }

// Menu is a choice among items.
type Menu struct {
	Title string
	Items []Item
	// Selected is the item that the menu opens on.
	Selected int
	// Unasked marks a menu that may appear while the user is typing.
	Unasked bool
}

// Field asks for a line of text.
type Field struct {
	Title, Value string
	// Secret keeps the text off the screen.
	Secret bool
	// Unasked is as in [Menu].
	Unasked bool
}

// DialogLock lets one dialog use the terminal at a time. Make it with capacity 1.
type DialogLock chan struct{}

// Acquire waits for the lock, and returns the function that releases it.
func (l DialogLock) Acquire(ctx context.Context) (func(), error) {
	select {
	case l <- struct{}{}:
		return func() { <-l }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// CatchPanic turns a panic in f into an error, so that the terminal is restored
// before the trace is printed.
func CatchPanic(f func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("%w: %v\n\n%s", ErrPanic, p, debug.Stack())
		}
	}()
	return f()
}

// ErrPanic marks an error of [CatchPanic].
var ErrPanic = errors.New("mentask has a bug")
