package interpret

import (
	"fmt"
	"strings"

	"github.com/mentask-go/mentask/forge/internal/lower"
)

// Lowered code calls these when one of its checks fails. Where they can, they
// repeat the faulty operation in compiled code, to panic with the runtime's own error.

// These stay nil.
var (
	nilMap        map[int]int
	nilIntPointer *int
)

func (p *Program) faultHelper(name string) any {
	switch name {
	case "Fault":
		return p.fault
	case "PlainFault":
		return func(text string) { p.panics.raise("", runtimeError(text)) }
	case "NilPointer":
		return p.nilPointer
	case "NilMap":
		return func(site string) { p.runAt(site, func() { nilMap[0] = 0 }) }
	case "DivideByZero":
		return func(site string) { p.runAt(site, func() { _ = 1 / len(site[:0]) }) }
	case "BadIndex":
		return func(site string, i, length int) { p.runAt(site, func() { _ = make([]struct{}, length)[i] }) }
	case "BadUnsignedIndex":
		return func(site string, i, length int) { p.runAt(site, func() { _ = make([]struct{}, length)[uint(i)] }) }
	case "BadSlice":
		return p.badSlice
	case "BadStringSlice":
		return p.badStringSlice
	case "BadChan":
		return func(site string, size int) { p.runAt(site, func() { _ = make(chan int, size) }) }
	case "BadYield":
		return p.badYield
	case "BadMake":
		return p.badMake
	}
	return nil
}

// runAt runs f, and reports any panic of it at site.
func (p *Program) runAt(site string, f func()) {
	defer func() {
		if r := recover(); r != nil {
			p.panics.raise(site, r)
		}
	}()
	f()
}

type runtimeError string

func (runtimeError) RuntimeError()   {}
func (e runtimeError) Error() string { return string(e) }

func (p *Program) fault(site, text string) {
	p.panics.raise(site, runtimeError("runtime error: "+text))
}

func (p *Program) nilPointer(site string) { p.runAt(site, func() { *nilIntPointer = 0 }) }

func (p *Program) badSlice(site string, capacity int, bounds ...int) {
	p.runAt(site, func() {
		s := make([]struct{}, capacity)
		if len(bounds) == 3 {
			_ = s[bounds[0]:bounds[1]:bounds[2]]
		}
		_ = s[bounds[0]:bounds[1]]
	})
}

// badStringSlice serves arrays too: both report a length, not a capacity.
func (p *Program) badStringSlice(site string, length int, bounds ...int) {
	if len(bounds) == 3 && bounds[2] > length {
		p.fault(site, fmt.Sprintf("slice bounds out of range [::%d] with length %d", bounds[2], length))
	}
	if len(bounds) == 3 {
		p.badSlice(site, length, bounds...)
	}
	p.runAt(site, func() { _ = strings.Repeat(" ", length)[bounds[0]:bounds[1]] })
}

func (p *Program) badMake(site string, length, capacity int) {
	if length < 0 || length == capacity {
		p.fault(site, "makeslice: len out of range")
	}
	p.fault(site, "makeslice: cap out of range")
}

// badYield panics for an iterator that calls yield when it must not. That counts as a
// panic of the loop's body, which the iterator may not recover.
func (p *Program) badYield(site string, state *int) {
	after := "function for loop body returned false"
	switch *state {
	case lower.LoopInBody:
		after = "loop body panic"
	case lower.LoopEnded:
		after = "whole loop exit"
	}
	*state = lower.LoopInBody
	p.fault(site, "range function continued iteration after "+after)
}
