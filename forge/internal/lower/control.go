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
		f.endBlock("")
	case *ssa.If:
		if cond := f.value(instr.Cond); strings.Contains(cond, " ") { // a comparison
			f.endBlock(f.condition(cond))
		} else {
			f.endBlock(f.inRegister(instr.Cond))
		}
	case *ssa.Return:
		if f.instance != nil {
			f.returnToCaller(instr)
		} else {
			f.emitReturn(f.values(instr.Results))
		}
	case *ssa.Panic:
		f.writePanic(instr)
	case *ssa.Go:
		f.emit("%s", callText(f.helper("Go"), f.calleeAndArgs(&instr.Call)...))
	case *ssa.Defer:
		f.deferCall(instr)
	case *ssa.Send:
		f.emit("%s", f.siteCall("Send", f.value(instr.Chan), f.value(instr.X)))
	case *ssa.Select:
		f.writeSelect(instr)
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
	if f.inLoop[f.ssaBlock] || isRegister(comparison) {
		return comparison
	}
	return f.copyToTemp(comparison, boolType)
}

// treatAllAsLoops lets tests apply inlining and steps to all code, not only to loops.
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

// endBlock ends the block. Each successor gets a block that sets its phis, by way of
// temporaries because they change all at once.
func (f *function) endBlock(cond string) {
	from := f.block
	from.cond = cond
	for i, to := range f.ssaBlock.Succs {
		edge := slices.Index(to.Preds, f.ssaBlock)
		if i == 1 && to == f.ssaBlock.Succs[0] {
			edge += 1 + slices.Index(to.Preds[edge+1:], f.ssaBlock)
		}
		f.block = f.newBlock()
		f.block.next, f.block.inLoop = []*block{f.blocks[to]}, from.inLoop && f.inLoop[to]
		from.next = append(from.next, f.block)
		var temps []string
		for _, instr := range to.Instrs {
			phi, ok := instr.(*ssa.Phi)
			if !ok {
				break
			}
			temps = append(temps, f.copyToTemp(f.value(phi.Edges[edge]), phi.Type()))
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

func (f *function) writePanic(instr *ssa.Panic) {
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
	targets := []string{f.pinnedTemp(key), f.pinnedTemp(value)}
	f.tuples[instr] = targets
	f.set(instr, "%s(%s, &%s, &%s)", f.helper(helper), f.value(instr.X), targets[0], targets[1])
}

// writeSelect passes the helper a letter for each case, and for each its channel and
// either the value to send or where to put the one received.
func (f *function) writeSelect(instr *ssa.Select) {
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
		target := f.pinnedTemp(elem(state.Chan.Type()))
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
