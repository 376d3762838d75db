package linematch

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"

	"github.com/mentask-go/mentask/internal/limits"
)

// automaton runs a regexp program as a table of states, built as the text
// demands them, at one look-up a byte. It lets every assertion but "^" and
// "$" pass. Without it, a search that ignores case takes 18 times as long as
// ripgrep's.
type automaton struct {
	prog *syntax.Prog
	// table has a row of 256 for each state. A cell holds the offset of the next
	// state's row, or one of the values below.
	table []int32
	// threads are each state's instructions that wait for a character or for
	// the end of the line.
	threads [][]uint32
	rows    map[string]int32
	// nonASCII holds the steps on characters beyond ASCII.
	nonASCII map[runeStep]int32
	// start is the state at the start of a line.
	start int32
}

const (
	unknown  = -1
	accepted = -2
)

type runeStep struct {
	row int32
	r   rune
}

func newAutomaton(prog *syntax.Prog) *automaton {
	a := &automaton{prog: prog}
	a.reset()
	return a
}

func (a *automaton) reset() {
	a.table, a.threads, a.rows, a.nonASCII = a.table[:0], nil, map[string]int32{}, map[runeStep]int32{}
	a.start = a.state(nil, true)
}

// find returns an offset in the first line that may match, or len(text).
func (a *automaton) find(text []byte) int {
	row := a.start
	if row == accepted {
		return 0
	}
	for i := 0; i < len(text); {
		var ran int
		row, ran = run(a.table, row, text[i:])
		if i += ran; i == len(text) {
			break
		}
		r, size := utf8.DecodeRune(text[i:])
		if row = a.step(row, r); row == accepted {
			return i
		}
		i += size
	}
	if len(text) > 0 && a.awaitsEnd(row) {
		return len(text) - 1
	}
	return len(text)
}

// awaitsEnd reports whether a thread of the state has come to a "$".
func (a *automaton) awaitsEnd(row int32) bool {
	return slices.ContainsFunc(a.threads[row/256], func(pc uint32) bool { return a.prog.Inst[pc].Op == syntax.InstEmptyWidth })
}

// run follows the table until the text ends, or a cell is unknown or accepted. It
// returns the state and the number of bytes read.
func run(table []int32, row int32, text []byte) (int32, int) {
	for i := 0; i < len(text); {
		// Most bytes leave the state as it is. In this loop no look-up waits for
		// the one before, which makes it several times faster.
		cells := (*[256]int32)(table[row:])
		for cells[text[i]] == row {
			if i++; i == len(text) {
				return row, i
			}
		}
		next := cells[text[i]]
		if next < 0 {
			return row, i
		}
		row = next
		i++
	}
	return row, len(text)
}

func (a *automaton) step(row int32, r rune) int32 {
	if r < utf8.RuneSelf && a.table[row+r] != unknown {
		return a.table[row+r]
	}
	if next, ok := a.nonASCII[runeStep{row, r}]; ok {
		return next
	}
	if (r == '\n' || r == '\r') && a.awaitsEnd(row) {
		return accepted
	}
	var moved []uint32
	for _, pc := range a.threads[row/256] {
		if inst := &a.prog.Inst[pc]; inst.Op == syntax.InstRuneAny || inst.Op == syntax.InstRuneAnyNotNL || inst.MatchRune(r) {
			moved = append(moved, inst.Out)
		}
	}
	full := len(a.threads) >= limits.SearchStates || len(a.nonASCII) >= 32*limits.SearchStates
	if full {
		a.reset()
	}
	next := a.start
	if r != '\n' {
		next = a.state(moved, false)
	}
	switch {
	case full: // reset has dropped row
	case r < utf8.RuneSelf:
		a.table[row+r] = next
	default:
		a.nonASCII[runeStep{row, r}] = next
	}
	return next
}

// state returns the state with the threads at pcs, and a new thread for a match that
// starts here.
func (a *automaton) state(pcs []uint32, lineStart bool) int32 {
	var waiting []uint32
	seen := make([]bool, len(a.prog.Inst))
	for pcs = append(pcs, uint32(a.prog.Start)); len(pcs) > 0; {
		pc := pcs[len(pcs)-1]
		if pcs = pcs[:len(pcs)-1]; seen[pc] {
			continue
		}
		seen[pc] = true
		switch inst := &a.prog.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			return accepted
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			pcs = append(pcs, inst.Out, inst.Arg)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&(syntax.EmptyEndLine|syntax.EmptyEndText) != 0 {
				waiting = append(waiting, pc)
			} else if lineStart || syntax.EmptyOp(inst.Arg)&(syntax.EmptyBeginLine|syntax.EmptyBeginText) == 0 {
				pcs = append(pcs, inst.Out)
			}
		case syntax.InstCapture, syntax.InstNop:
			pcs = append(pcs, inst.Out)
		default:
			waiting = append(waiting, pc)
		}
	}
	slices.Sort(waiting)
	var key []byte
	for _, pc := range waiting {
		key = binary.AppendUvarint(key, uint64(pc))
	}
	row, ok := a.rows[string(key)]
	if !ok {
		row = int32(len(a.table))
		a.rows[string(key)], a.threads = row, append(a.threads, waiting)
		a.table = append(a.table, slices.Repeat([]int32{unknown}, 256)...)
	}
	return row
}
