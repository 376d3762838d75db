package lower

import (
	"go/constant"
	"strconv"

	"golang.org/x/tools/go/ssa"
)

// A range over a function has a variable that tells how its body last ended. SSA
// construction keeps less in it than the compiler does, and has one panic where
// the compiler has three. This file makes up the difference.

// Values of that variable, as SSA construction numbers them. Zero is ready for
// the next iteration, and a positive one names a way out of the body.
const (
	LoopInBody = -1 // the body is running, or has panicked
	LoopEnded  = -2 // the iterator has returned
)

// loopState returns the address of the variable that was tested on the way to b.
func loopState(b *ssa.BasicBlock) ssa.Value {
	before := b.Preds[0].Instrs
	test := before[len(before)-1].(*ssa.If).Cond.(*ssa.BinOp)
	return test.X.(*ssa.UnOp).X
}

// endLoop marks a loop as ended if b is where its iterator has returned. SSA
// construction does so only if the body never left the loop.
func (f *function) endLoop(b *ssa.BasicBlock) {
	if b.Comment == "rangefunc.resume.ready.check" {
		f.writeMemory(&ssa.Store{Addr: loopState(b), Val: ssa.NewConst(constant.MakeInt64(LoopEnded), intType)})
	}
}

// badIterator writes the panic if b is one that an iterator's misuse leads to,
// and reports whether it is.
func (f *function) badIterator(b *ssa.BasicBlock) bool {
	switch b.Comment {
	case "yield-invalid":
		f.emit("%s", f.siteCall("BadYield", f.value(loopState(b))))
	case "rangefunc.resume.busy":
		f.emit("%s", f.siteCall("Fault", strconv.Quote("range function recovered a loop body panic and did not resume panicking")))
	default:
		return false
	}
	return true
}
