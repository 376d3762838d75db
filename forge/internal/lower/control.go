package lower

import (
	"go/types"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/mentask-go/mentask/forge/internal/synth"
)

func (f *function) writeControl(instr ssa.Instruction) bool {
	switch instr := instr.(type) {
	case *ssa.Phi, *ssa.RunDefers:
	case *ssa.Jump:
		f.leave("")
	case *ssa.If:
		if cond := f.value(instr.Cond); strings.Contains(cond, " ") { // a comparison
			f.leave(f.condition(cond))
		} else {
			f.leave(f.variable(instr.Cond))
		}
	case *ssa.Return:
		if f.instance != nil {
			f.returnToCaller(instr)
		} else {
			f.returns(f.values(instr.Results))
		}
	case *ssa.Panic:
		f.panics(instr)
	case *ssa.Go:
		f.emit("%s", callText(f.helper("Go"), f.postponed(&instr.Call)...))
	case *ssa.Defer:
		f.deferCall(instr)
	case *ssa.Send:
		f.emit("%s", f.siteCall("Send", f.value(instr.Chan), f.value(instr.X)))
	case *ssa.Select:
		f.selects(instr)
	case *ssa.Range:
		f.startRange(instr)
	case *ssa.Next:
		ok := f.temp(boolType)
		f.callValue([]string{ok}, f.helper("Next"), f.value(instr.Iter))
		f.tuples[instr] = append([]string{ok}, f.tuples[instr.Iter]...)
	default:
		return false
	}
	return true
}

// condition returns a comparison ready to branch on. Yaegi branches on one
// directly, but allocates its result on every call of the function; outside
// loops it is cheaper to go through a variable that others share.
func (f *function) condition(comparison string) string {
	if f.looping[f.ssaBlock] || isRegister(comparison) {
		return comparison
	}
	return f.copied(comparison, boolType)
}

// treatAllAsLoops lets tests try inlining and steps on all the code that they have.
var treatAllAsLoops bool

// findLoops returns the blocks of fn that are inside a loop.
func findLoops(fn *ssa.Function) map[*ssa.BasicBlock]bool {
	looping := map[*ssa.BasicBlock]bool{}
	for _, head := range fn.DomPreorder() {
		if looping[head] = looping[head] || treatAllAsLoops; looping[head] {
			continue
		}
		waiting := slices.DeleteFunc(slices.Clone(head.Preds), func(b *ssa.BasicBlock) bool { return !head.Dominates(b) })
		looping[head] = len(waiting) > 0
		for len(waiting) > 0 {
			b := waiting[len(waiting)-1]
			if waiting = waiting[:len(waiting)-1]; !looping[b] {
				looping[b] = true
				waiting = append(waiting, b.Preds...)
			}
		}
	}
	return looping
}

// leave ends the block. Each way out gets a block that sets the target's phis,
// by way of temporaries because they change all at once.
func (f *function) leave(cond string) {
	from := f.block
	from.cond = cond
	for i, to := range f.ssaBlock.Succs {
		edge := slices.Index(to.Preds, f.ssaBlock)
		if i == 1 && to == f.ssaBlock.Succs[0] {
			edge += 1 + slices.Index(to.Preds[edge+1:], f.ssaBlock)
		}
		f.block = f.newBlock()
		f.block.next, f.block.looping = []*block{f.blocks[to]}, from.looping && f.looping[to]
		from.next = append(from.next, f.block)
		var temps []string
		for _, instr := range to.Instrs {
			phi, ok := instr.(*ssa.Phi)
			if !ok {
				break
			}
			temps = append(temps, f.copied(f.value(phi.Edges[edge]), phi.Type()))
		}
		for i, temp := range temps {
			f.assign([]string{f.texts[to.Instrs[i].(*ssa.Phi)]}, temp)
		}
	}
}

// siteCall returns a call of a helper that is told where it is called from.
func (f *function) siteCall(helper string, args ...string) string {
	return callText(f.helper(helper), append([]string{strconv.Quote(f.site)}, args...)...)
}

func (f *function) panics(instr *ssa.Panic) {
	if f.badIterator(f.ssaBlock) {
		return
	}
	f.emit("%s(%q, %s)", f.typedHelper("Panic", f.viewsOf(stringType, anyType), nil), f.site, f.value(instr.X))
}

// startRange makes an iterator that writes to two variables of its own.
func (f *function) startRange(instr *ssa.Range) {
	helper := "RangeString"
	key, value := types.Type(intType), types.Type(types.Typ[types.Rune])
	if m, ok := instr.X.Type().Underlying().(*types.Map); ok {
		helper, key, value = "RangeMap", m.Key(), m.Elem()
	}
	targets := []string{f.pinned(key), f.pinned(value)}
	f.tuples[instr] = targets
	f.set(instr, "%s(%s, &%s, &%s)", f.helper(helper), f.value(instr.X), targets[0], targets[1])
}

// selects passes a letter for each case, and for each its channel and either
// the value to send or where to put the one received.
func (f *function) selects(instr *ssa.Select) {
	var cases string
	var args, received []string
	for _, state := range instr.States {
		args = append(args, f.value(state.Chan))
		if state.Dir == types.SendOnly {
			cases += "s"
			args = append(args, f.value(state.Send))
			continue
		}
		cases += "r"
		target := f.pinned(elem(state.Chan.Type()))
		args, received = append(args, "&"+target), append(received, target)
	}
	if !instr.Blocking {
		cases += "d"
	}
	results := []string{f.temp(intType), f.temp(boolType)}
	f.assign(results, f.siteCall("Select", append([]string{strconv.Quote(cases)}, args...)...))
	f.tuples[instr] = append(results, received...)
}

// returnsFunc reports whether regs is one register that holds a func.
func (f *function) returnsFunc(regs []string) bool {
	if len(regs) != 1 {
		return false
	}
	return f.kind(f.registers[registersIn(regs[0])[0]].typ) == synth.Func
}
