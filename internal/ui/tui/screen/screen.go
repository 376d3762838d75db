// Package screen is what an interactive session needs from a terminal. Packages
// inline and plain implement it, so that every command works in both.
package screen

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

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

	// Approve puts the gate's question.
	Approve(context.Context, trust.Question) (trust.Answer, error)
	// Confirm asks for a yes or a no, which typed-ahead text cannot give.
	Confirm(ctx context.Context, question string) (bool, error)
	// Letter is Confirm with other choices, each named by its letter.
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

// Input is one act of the user's.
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
	Background                  // make a job of the command that runs
	NextMode                    // go to the next permission mode
	Quit                        // leave now
	Abort                       // leave now, because of a signal
	End                         // there is no more input: leave when the work is done
)

// Status is the state of the session that stays in view.
type Status struct {
	Model, Level, Branch string
	Mode                 trust.Mode
	// Planning is set while the agent only studies, whatever the mode.
	Planning bool
	// Used of Window tokens are in the context.
	Used, Window int
	// Cost is nil while no request has had a price.
	Cost *float64
	// PlanDone of PlanSteps are done.
	PlanDone, PlanSteps int
	// Jobs run in the background.
	Jobs int

	// Busy is set while there is work to interrupt. If that may take a while,
	// Activity names it, and Since is when it began.
	Busy     bool
	Activity string
	Since    time.Time
	// Waiting is input that the model has not been given yet.
	Waiting []string
}

// Working is the activity of a turn, which alone can be steered.
const Working = "Working"

// Segments names the parts of the status line, in their usual order.
func Segments() []string {
	return []string{"model", "mode", "level", "context", "cost", "jobs", "branch", "plan"}
}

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

// Turns lets dialogs take the terminal one at a time. Make it with room for one.
type Turns chan struct{}

// Take waits for the terminal, and returns the function that gives it back.
func (t Turns) Take(ctx context.Context) (func(), error) {
	select {
	case t <- struct{}{}:
		return func() { <-t }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Guard turns a panic in f into an error, so that the terminal is restored
// before the trace is printed.
func Guard(f func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("%w: %v\n\n%s", ErrPanic, p, debug.Stack())
		}
	}()
	return f()
}

// ErrPanic marks an error of [Guard].
var ErrPanic = errors.New("mentask has a bug")

// Dollars shows a cost in cents, or more finely when that would be nothing.
func Dollars(cost float64) string {
	if cost > 0 && cost < 0.01 {
		return fmt.Sprintf("$%.4f", cost)
	}
	return fmt.Sprintf("$%.2f", cost)
}
