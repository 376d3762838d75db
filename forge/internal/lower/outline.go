package lower

import (
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/mentask-go/mentask/internal/limits"
)

// On each call, Yaegi allocates a slot for every subexpression of the function,
// whether or not it runs. This pass moves a branch that has many into a function
// of its own, so that only the calls which take the branch pay for it.

// A branch is the blocks that only one outcome of a test leads to.
type branch struct {
	blocks   []*block // the first is where it begins
	mentions map[int]int
	written  registerSet
	exits    []*block // the blocks outside it that it goes on to
	returns  bool
}

// outlineBranches works from the innermost branches outwards. It leaves loops
// whole, since they use one frame many times.
func (f *function) outlineBranches() {
	homes, mentions := map[*ssa.BasicBlock][]*block{}, map[int]int{}
	for _, b := range f.all {
		homes[b.home] = append(homes[b.home], b)
		b.countMentions(mentions, 1)
	}
	slots := map[*ssa.BasicBlock]int{} // of a block and those that it dominates
	// Each branch that stays is examined again as part of those around it.
	budget := searchLimit * len(f.all)
	for _, head := range f.fn.DomPostorder() {
		for _, b := range homes[head] {
			slots[head] += b.slots()
		}
		for _, inner := range head.Dominees() {
			slots[head] += slots[inner]
		}
		chance := branchProbability(head)
		if budget < 0 || f.inLoop[head] || !outliningPays(chance, slots[head], callSlots) {
			continue
		}
		br := findBranch(head, homes)
		in, out, ok := f.sharedRegisters(br, mentions)
		if !ok || !outliningPays(chance, slots[head]-len(out), callSlots+2*(len(in)+len(out))) {
			budget -= len(br.blocks)
			continue
		}
		for _, b := range br.blocks {
			b.countMentions(mentions, -1)
			homes[b.home] = nil
		}
		homes[head], slots[head] = f.outline(br, in, out), 0
		for _, b := range homes[head] {
			b.home = head
			b.countMentions(mentions, 1)
			slots[head] += b.slots()
		}
	}
}

// callSlots is the cost of a call with no arguments, as a number of slots.
const callSlots = 4

// outliningPays reports whether slots saved when a branch is not taken outweigh the cost
// of a call when it is.
func outliningPays(chance float64, saved, cost int) bool {
	return saved > 1 && (1-chance)*float64(saved) > chance*float64(cost)
}

// branchProbability guesses how often b runs when the block before it does. A test for
// one value or type out of many seldom holds, and errors are rare.
func branchProbability(b *ssa.BasicBlock) float64 {
	if len(b.Preds) != 1 || len(b.Preds[0].Succs) != 2 {
		return 1
	}
	from, holds := b.Preds[0], 0.5
	switch test := from.Instrs[len(from.Instrs)-1].(*ssa.If).Cond.(type) {
	case *ssa.Extract:
		if _, ok := test.Tuple.(*ssa.TypeAssert); ok {
			holds = 0.15
		}
	case *ssa.BinOp:
		switch isError := types.Identical(test.X.Type(), errorType); {
		case test.Op == token.EQL && !isError, test.Op == token.NEQ && isError:
			holds = 0.15
		case test.Op == token.EQL, test.Op == token.NEQ:
			holds = 0.85
		}
	}
	if b == from.Succs[0] {
		return holds
	}
	return 1 - holds
}

// slots estimates how many slots Yaegi gives the statements of b.
func (b *block) slots() (count int) {
	for _, s := range b.withCondition() {
		if s.op != nil {
			count += 2 // for its step, and the addresses of its operands
			continue
		}
		for _, mark := range []string{"[", ".", "(", "&$", "*$"} {
			count += strings.Count(s.text, mark)
		}
		if len(s.writes) == 0 && strings.Contains(s.text, "(") {
			count-- // a call with no result has none
		}
	}
	return count
}

func (b *block) countMentions(mentions map[int]int, by int) {
	for _, s := range b.withCondition() {
		for _, r := range slices.Concat(s.reads, s.writes) {
			mentions[r] += by
		}
	}
}

func findBranch(head *ssa.BasicBlock, homes map[*ssa.BasicBlock][]*block) *branch {
	br := &branch{mentions: map[int]int{}, written: registerSet{}}
	for waiting := []*ssa.BasicBlock{head}; len(waiting) > 0; waiting = waiting[1:] {
		br.blocks, waiting = append(br.blocks, homes[waiting[0]]...), append(waiting, waiting[0].Dominees()...)
	}
	for _, b := range br.blocks {
		b.countMentions(br.mentions, 1)
		for _, s := range b.statements {
			br.returns = br.returns || s.isReturn
			for _, r := range s.writes {
				br.written[r] = true
			}
		}
		for _, next := range b.next {
			if !head.Dominates(next.home) && !slices.Contains(br.exits, next) {
				br.exits = append(br.exits, next)
			}
		}
	}
	return br
}

// sharedRegisters returns the registers that br must be passed, and those that it
// must hand back. It reports false if br cannot be a function.
func (f *function) sharedRegisters(br *branch, mentions map[int]int) (in, out []int, ok bool) {
	for _, n := range slices.Sorted(maps.Keys(br.mentions)) {
		r := f.registers[n]
		isParam := r.name != ""
		if r.isZero || !isParam && mentions[n] == br.mentions[n] {
			continue
		}
		// A register is set in one place, unless it is the phi of the block that
		// the branch goes on to. A pinned one is a variable that may be set anywhere.
		isVariable := r.pinned && !isParam
		if isVariable || !br.written[n] {
			if in = append(in, n); r.isPointedTo || r.hasFloat && r.typ != f.view(float64Type) {
				return nil, nil, false // preserveNegativeZero handles only float64
			}
		}
		if len(br.exits) > 0 && (isVariable || br.written[n]) {
			out = append(out, n)
		}
	}
	return in, out, len(br.exits) <= 1 && 2*len(in)+len(out)+f.fn.Signature.Results().Len() < limits.InterpretedParams
}

// outline writes br as a function, and returns the blocks that call it instead.
func (f *function) outline(br *branch, in, out []int) []*block {
	var results []string
	if br.returns {
		results = each(members(f.fn.Signature.Results()), f.temp)
	}
	outputs, returned := results, ""
	if len(br.exits) > 0 {
		outputs = slices.Concat(results, each(out, registerText))
		if br.returns {
			returned = f.temp(boolType)
			outputs = append(outputs, returned)
		}
		f.mergeExits(br, results, outputs, returned)
	}
	before, in := f.preserveNegativeZero(br.blocks[0], in)
	name := f.writeOutlined(br.blocks, in, outputs)

	for _, b := range br.blocks {
		b.statements, b.cond, b.next = nil, "", nil
	}
	f.block = br.blocks[0]
	f.block.statements = before
	calls, call := []*block{f.block}, callText(name, each(in, registerText)...)
	switch {
	case len(br.exits) == 0 && len(outputs) > 0:
		f.emitReturn([]string{call}) // which takes no slot
	case len(br.exits) == 0:
		if f.assign(nil, call); br.returns {
			f.emitReturn(nil)
		}
	default:
		f.assign(outputs, call)
		f.block.next = br.exits
	}
	if returned != "" {
		f.block = f.newBlock()
		f.emitReturn(results)
		calls[0].cond, calls[0].next = returned, []*block{f.block, br.exits[0]}
		calls = append(calls, f.block)
	}
	return calls
}

// preserveNegativeZero adds to in the reciprocal of each float64 in it, and returns the
// statements that compute those. Yaegi does not pass an argument that equals zero,
// and so loses the sign of -0; entry gets it back from the infinity.
func (f *function) preserveNegativeZero(entry *block, in []int) (before []statement, all []int) {
	caller, callee := &block{}, &block{}
	all = slices.Clone(in)
	for _, n := range in {
		if !f.registers[n].hasFloat {
			continue
		}
		one, x, reciprocal := f.constant(constant.MakeInt64(1), float64Type), registerText(n), f.temp(float64Type)
		f.block = caller
		f.assign([]string{reciprocal}, one+" / "+x)
		f.block = callee
		f.emit("if %s == %s { %[1]s = %[3]s / %[4]s }", x, f.zero(float64Type), one, reciprocal)
		all = append(all, registersIn(reciprocal)[0])
	}
	entry.statements = append(callee.statements, entry.statements...)
	return caller.statements, all
}

// mergeExits makes each way out of br end in one return of outputs. If br can also
// return from the whole function, it sets results and returned first.
func (f *function) mergeExits(br *branch, results, outputs []string, returned string) {
	end, exit := f.newBlock(), f.newBlock()
	jumpToEnd := func(value bool) {
		if returned != "" {
			f.assign([]string{returned}, f.boolean(value))
		}
		f.block.next = []*block{end}
	}
	for _, f.block = range br.blocks {
		for i, next := range f.block.next {
			if next == br.exits[0] {
				f.block.next[i] = exit
			}
		}
		if n := len(f.block.statements); n > 0 && f.last().isReturn {
			values := strings.TrimPrefix(f.last().text, "return")
			if f.block.statements = f.block.statements[:n-1]; values != "" {
				f.assign(results, values[1:])
			}
			jumpToEnd(true)
		}
	}
	f.block = exit
	jumpToEnd(false)
	f.block = end
	f.emitReturn(outputs)
	end.home, exit.home = br.blocks[0].home, br.blocks[0].home
	br.blocks = append(br.blocks, exit, end)
}

// writeOutlined writes blocks as a function of the registers in, and returns its name.
func (f *function) writeOutlined(blocks []*block, in []int, outputs []string) string {
	part := f.extract(blocks, in)
	var params []string
	for i := range in {
		r := &part.registers[i]
		r.name, r.pinned = "p"+strconv.Itoa(i), true
		params = append(params, r.name+" "+f.typeName(r.typ))
	}
	results := each(outputs, func(reg string) string { return f.typeName(f.registers[registersIn(reg)[0]].typ) })
	part.assignVariables()
	// Yaegi wraps each exported function as it loads, and this one needs no wrapper.
	name := "part" + strconv.Itoa(len(f.unit.Sources))
	if f.origin != nil {
		f.unit.Funcs[name] = f.origin
	}
	f.addSource(fmt.Sprintf("func %s(%s) %s {\n%s}\n", name, strings.Join(params, ", "), resultList(results), part.text(part.all[0])))
	return name
}

// extract returns a copy of blocks with only their own registers, first those in first.
func (c *code) extract(blocks []*block, first []int) *code {
	part, numbers := &code{program: c.program}, map[int]int{}
	number := func(n int) int {
		if _, ok := numbers[n]; !ok {
			numbers[n], part.registers = len(part.registers), append(part.registers, c.registers[n])
		}
		return numbers[n]
	}
	each(first, number)
	rename := func(text string) string {
		return replaceRegisters(text, func(n int) string { return registerText(number(n)) })
	}
	copies := map[*block]*block{}
	for _, b := range blocks {
		copies[b] = part.newBlock()
	}
	for _, b := range blocks {
		for _, s := range b.statements {
			s.text, s.reads, s.writes = rename(s.text), each(s.reads, number), each(s.writes, number)
			if s.op != nil {
				s.op = &operation{s.op.kind, s.op.site, each(s.op.results, rename), each(s.op.args, rename)}
			}
			copies[b].statements = append(copies[b].statements, s)
		}
		copies[b].cond, copies[b].next = rename(b.cond), each(b.next, func(next *block) *block { return copies[next] })
	}
	return part
}
