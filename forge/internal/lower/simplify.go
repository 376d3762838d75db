package lower

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// removeMarks deletes the calls that order.go wrote, and connects their values.
func (m *marks) removeMarks(fn *ssa.Function) {
	kept := map[token.Pos][]ssa.Value{}
	valuesOf := func(v ssa.Value) []ssa.Value {
		call, ok := v.(*ssa.Call)
		switch {
		case !ok:
		case m.is(call, m.get):
			return kept[call.Pos()]
		case m.is(call, m.then):
			return call.Call.Args[len(call.Call.Args)-len(members(call.Type())):]
		}
		return nil
	}
	resolve := func(v ssa.Value) ssa.Value {
		for {
			if part, ok := v.(*ssa.Extract); ok && valuesOf(part.Tuple) != nil {
				v = valuesOf(part.Tuple)[part.Index]
			} else if values := valuesOf(v); len(values) == 1 {
				v = values[0]
			} else {
				return v
			}
		}
	}
	drop(fn, func(instr ssa.Instruction) bool {
		call, ok := instr.(*ssa.Call)
		if ok && m.is(call, m.keep) {
			kept[call.Pos()] = call.Call.Args
			return true
		}
		return false
	})
	drop(fn, func(instr ssa.Instruction) bool {
		if v, ok := instr.(ssa.Value); ok && (valuesOf(v) != nil || resolve(v) != v) {
			return true
		}
		for _, operand := range instr.Operands(nil) {
			*operand = resolve(*operand)
		}
		return false
	})
}

func (m *marks) is(call *ssa.Call, mark *types.Func) bool {
	fn, ok := call.Call.Value.(*ssa.Function)
	return ok && fn.Object() == mark
}

func drop(fn *ssa.Function, unwanted func(ssa.Instruction) bool) {
	for _, b := range fn.Blocks {
		b.Instrs = slices.DeleteFunc(b.Instrs, unwanted)
	}
}

// gatherVarargs undoes the spelling out of a variadic call's arguments as an
// array, stores and a slice, which would cost several statements each.
func (f *function) gatherVarargs() {
	array := func(v ssa.Value) *ssa.Alloc {
		if addr, ok := v.(*ssa.IndexAddr); ok {
			v = addr.X
		}
		if alloc, ok := v.(*ssa.Alloc); ok && alloc.Comment == "varargs" && !f.isVariable(alloc) {
			return alloc
		}
		return nil
	}
	stored := map[*ssa.Alloc][]ssa.Value{}
	drop(f.fn, func(instr ssa.Instruction) bool {
		switch instr := instr.(type) {
		case *ssa.Alloc, *ssa.IndexAddr:
			return array(instr.(ssa.Value)) != nil
		case *ssa.Store:
			if alloc := array(instr.Addr); alloc != nil {
				stored[alloc] = append(stored[alloc], instr.Val)
				return true
			}
		case *ssa.Slice:
			if alloc, ok := instr.X.(*ssa.Alloc); ok && stored[alloc] != nil {
				f.varargs[instr] = stored[alloc]
				return true
			}
		}
		return false
	})
	// Arguments to ...any are boxed all at once, by the call.
	for slice, values := range f.varargs {
		if types.Identical(elem(slice.Type()), anyType) {
			f.varargs[slice] = each(values, unboxed)
		}
	}
}

func unboxed(v ssa.Value) ssa.Value {
	if box, ok := v.(*ssa.MakeInterface); ok {
		return box.X
	}
	return v
}

// isVariable reports whether alloc is a variable in the plugin's source. Its Comment
// cannot tell, since a variable may be called "varargs" or "makeslice" too.
func (f *function) isVariable(alloc *ssa.Alloc) bool { return f.plugin.isName(alloc.Pos()) }

// operands returns the values that instr reads.
func (f *function) operands(instr ssa.Instruction) []ssa.Value {
	var values []ssa.Value
	for _, operand := range instr.Operands(nil) {
		if gathered := f.varargs[*operand]; gathered != nil {
			values = append(values, gathered...)
		} else if *operand != nil {
			values = append(values, *operand)
		}
	}
	return values
}

// findUses records the users of each value, and numbers the runs of instructions in
// which no memory changes.
func (f *function) findUses() {
	epoch := 0
	for _, b := range f.fn.Blocks {
		epoch++
		for _, instr := range b.Instrs {
			f.memoryEpoch[instr] = epoch
			for _, v := range f.operands(instr) {
				f.uses[v] = append(f.uses[v], instr)
			}
			if mayWrite(instr) {
				epoch++
			}
		}
	}
}

func mayWrite(instr ssa.Instruction) bool {
	switch instr := instr.(type) {
	case *ssa.BinOp, *ssa.FieldAddr, *ssa.IndexAddr, *ssa.Field, *ssa.Index, *ssa.Lookup, *ssa.Slice,
		*ssa.Convert, *ssa.ChangeType, *ssa.MakeInterface, *ssa.Extract, *ssa.Phi, *ssa.If, *ssa.Jump:
		return false
	case *ssa.UnOp:
		return instr.Op == token.ARROW
	case *ssa.Call:
		return lengthOf(instr) == nil
	}
	return true
}

// lengthOf returns x if v is len(x).
func lengthOf(v ssa.Value) ssa.Value {
	if call, ok := v.(*ssa.Call); ok && isBuiltin(call, "len") {
		return call.Call.Args[0]
	}
	return nil
}

func isBuiltin(call *ssa.Call, name string) bool {
	builtin, ok := call.Call.Value.(*ssa.Builtin)
	return ok && builtin.Name() == name
}

// onlyOne returns the instruction in a list of one, and otherwise nil.
func onlyOne(list []ssa.Instruction) ssa.Instruction {
	if len(list) != 1 {
		return nil
	}
	return list[0]
}

// soleUser returns the only instruction that reads v, provided that no memory
// changes between the two; v can then be computed where it is used.
func (f *function) soleUser(v ssa.Value) ssa.Instruction {
	uses := f.uses[v]
	if len(uses) != 1 || f.memoryEpoch[uses[0]] != f.memoryEpoch[v.(ssa.Instruction)] {
		return nil
	}
	if _, isPhi := uses[0].(*ssa.Phi); isPhi {
		return nil
	}
	return uses[0]
}
