package lower

import (
	"slices"

	"golang.org/x/tools/go/ssa"
)

// Recursive functions that reach each other are each inlined once, and a call
// between them is a jump. The caller first saves, on a stack, those of its
// registers that it will need again, and tells the callee where to jump back to.

// A jump is a call of a recursive function's instance.
type jump struct {
	from, back    *block
	caller        *instance // nil for the call that begins the recursion
	callee        *instance
	args, results []string
}

func (f *function) jumpTo(results []string, callee *ssa.Function, args []string) {
	j := &jump{from: f.block, caller: f.owner, results: results}
	if f.owner == nil {
		f.jumpTargets = map[*ssa.Function]*instance{}
		defer func() { f.jumpTargets = nil }()
	}
	if j.callee = f.jumpTargets[callee]; j.callee == nil {
		j.callee = f.writeRecursive(callee)
	}
	// The arguments may be the very registers that they are about to replace.
	f.block = j.from
	for i, arg := range args {
		r := f.registers[registersIn(j.callee.params[i])[0]]
		j.args = append(j.args, f.newRegister(register{typ: r.typ, hasFloat: r.hasFloat}))
		f.assign(j.args[i:], arg)
	}
	// Until linkJumps, it looks like an ordinary call.
	j.back = f.newBlockHere()
	j.from.next, f.block = []*block{j.back}, j.back
	f.compute(results, "", "")
	f.block = f.newBlockHere()
	j.back.next = []*block{f.block}
	j.callee.calls = append(j.callee.calls, j)
	f.jumps = append(f.jumps, j)
}

func (f *function) writeRecursive(callee *ssa.Function) *instance {
	outer, in := f.owner, &instance{}
	f.owner = in
	*in = *f.newInstance(callee)
	in.entry.inLoop, in.exit.inLoop = true, true
	in.returnIndex, f.jumpTargets[callee] = f.temp(intType), in
	f.writeInstance(in, callee)
	f.owner = outer
	return in
}

// linkJumps turns the calls into jumps, now that it is known what each must save.
func (f *function) linkJumps() {
	if len(f.jumps) == 0 {
		return
	}
	liveOut := f.liveness()
	stack := f.newRegister(register{typ: f.view(unsafePointerType), pinned: true, isZero: true})
	for _, j := range f.jumps {
		saved := append([]string{stack}, f.toSave(j, liveOut)...)
		f.block, j.from.next = j.from, []*block{j.callee.entry}
		if j.caller != nil {
			f.tryOperation(OpSave, nil, saved...)
		}
		for i, arg := range j.args {
			f.assign(j.callee.params[i:i+1], arg)
		}
		number := slices.Index(j.callee.calls, j)
		f.assign([]string{j.callee.returnIndex}, f.integer(int64(number)))

		f.block, j.back.statements = j.back, nil
		for i := range j.results {
			f.assign(j.results[i:i+1], j.callee.results[i])
		}
		if j.caller != nil {
			f.tryOperation(OpRestore, saved[1:], stack)
		}
		if number == 0 {
			f.jumpBack(j.callee.exit, j.callee, 0, len(j.callee.calls))
		}
	}
}

// toSave returns the caller's registers that are needed after j.
func (f *function) toSave(j *jump, liveOut map[*block]registerSet) []string {
	var saved []string
	for i, r := range f.registers {
		text := registerText(i)
		if j.caller == nil || r.owner != j.caller || r.isZero || slices.Contains(j.results, text) {
			continue
		}
		if r.pinned || text == j.caller.returnIndex || liveOut == nil || liveOut[j.from][i] {
			saved = append(saved, text)
		}
	}
	return saved
}

// jumpBack ends b with a search for the running call among in.calls[low:high].
func (f *function) jumpBack(b *block, in *instance, low, high int) {
	if high-low == 1 {
		b.next = []*block{in.calls[low].back}
		return
	}
	middle := (low + high) / 2
	f.home = b.home
	b.cond, b.next = in.returnIndex+" < "+f.integer(int64(middle)), []*block{f.newBlock(), f.newBlock()}
	f.jumpBack(b.next[0], in, low, middle)
	f.jumpBack(b.next[1], in, middle, high)
}

// writeAsRecursion writes the whole of a recursive function as one call of its
// own instance, and returns the first block.
func (f *function) writeAsRecursion() *block {
	entry := f.newBlock()
	f.block = entry
	var args []string
	for _, v := range f.fn.FreeVars {
		args = append(args, f.texts[v])
	}
	for _, v := range f.fn.Params {
		args = append(args, f.texts[v])
	}
	results := each(members(f.fn.Signature.Results()), f.temp)
	f.jumpTo(results, f.fn, args)
	f.emitReturn(results)
	return entry
}
