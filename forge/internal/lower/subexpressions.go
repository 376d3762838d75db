package lower

import (
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"
)

// A computation identifies what an instruction computes, so that a repeat of it
// can be left out, and with it the checks that it would need.
type computation struct {
	op     token.Token
	x, y   any
	memory int // for a load, which state of memory it reads
}

// eliminateCommonSubexpressions replaces each pure instruction by an earlier one like it.
func (f *function) eliminateCommonSubexpressions() {
	earlier := map[computation]ssa.Value{}
	replaced := map[ssa.Value]ssa.Value{}
	memoryAfter := map[*ssa.BasicBlock]int{}
	states := 0
	for _, b := range f.fn.DomPreorder() {
		states++
		memory := states
		if len(b.Preds) == 1 && memoryAfter[b.Preds[0]] != 0 {
			memory = memoryAfter[b.Preds[0]]
		}
		for _, instr := range b.Instrs {
			if mayWrite(instr) {
				states++
				memory = states
				continue
			}
			replaceOperands(instr, replaced)
			if c, ok := computationOf(instr, memory); ok {
				v := instr.(ssa.Value)
				if first := earlier[c]; first != nil && first.(ssa.Instruction).Block().Dominates(b) {
					replaced[v] = first
				} else {
					earlier[c] = v
				}
			}
		}
		memoryAfter[b] = memory
	}
	drop(f.fn, func(instr ssa.Instruction) bool {
		replaceOperands(instr, replaced)
		v, isValue := instr.(ssa.Value)
		return isValue && replaced[v] != nil
	})
}

func replaceOperands(instr ssa.Instruction, replaced map[ssa.Value]ssa.Value) {
	for _, operand := range instr.Operands(nil) {
		if v := replaced[*operand]; v != nil {
			*operand = v
		}
	}
}

func computationOf(instr ssa.Instruction, memory int) (c computation, ok bool) {
	key := func(v ssa.Value) any {
		if n, isInt := intConstant(v); isInt {
			return n
		}
		return v
	}
	switch v := instr.(type) {
	case *ssa.BinOp:
		// Only index arithmetic: the rest is quicker done where it is used.
		return computation{op: v.Op, x: key(v.X), y: key(v.Y)}, v.Type() == intType && (v.Op == token.ADD || v.Op == token.SUB)
	case *ssa.IndexAddr:
		return computation{op: token.LBRACK, x: v.X, y: key(v.Index)}, true
	case *ssa.FieldAddr:
		return computation{op: token.PERIOD, x: v.X, y: v.Field}, true
	case *ssa.UnOp:
		// Likewise only loads that a check would have to copy anyway.
		return computation{op: v.Op, x: v.X, memory: memory}, v.Op == token.MUL && isReference(v)
	}
	return c, false
}

func isReference(v ssa.Value) bool {
	return is[*types.Slice](v.Type()) || is[*types.Pointer](v.Type()) || is[*types.Map](v.Type()) || hasInfo(v.Type(), types.IsString)
}
