package lower

import (
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"
)

// This file proves that a run-time check can be left out. It ignores overflow,
// which is safe only for checks that package reflect repeats.

// searchLimit bounds how far each proof searches, and the retries of other passes.
const searchLimit = 16

// provenByBranch reports whether the current block is reached only when a comparison
// that satisfies wanted holds.
func (f *function) provenByBranch(wanted func(op token.Token, x, y ssa.Value) bool) bool {
	for b, n := f.ssaBlock, 0; b != nil && n < searchLimit; b, n = b.Idom(), n+1 {
		if len(b.Preds) != 1 {
			continue
		}
		from := b.Preds[0]
		branch, ok := from.Instrs[len(from.Instrs)-1].(*ssa.If)
		if !ok {
			continue
		}
		if cond, ok := branch.Cond.(*ssa.BinOp); ok {
			op := cond.Op
			if b == from.Succs[1] {
				op = negate(op)
			}
			if wanted(op, cond.X, cond.Y) {
				return true
			}
		}
	}
	return false
}

func negate(op token.Token) token.Token {
	for _, pair := range [][2]token.Token{{token.EQL, token.NEQ}, {token.LSS, token.GEQ}, {token.GTR, token.LEQ}} {
		if op == pair[0] || op == pair[1] {
			return pair[0] + pair[1] - op
		}
	}
	return token.ILLEGAL
}

// splitOffset returns v as some value plus a small constant.
func splitOffset(v ssa.Value) (ssa.Value, int64) {
	if sum, ok := v.(*ssa.BinOp); ok && sum.Type() == intType {
		switch n, ok := intConstant(sum.Y); {
		case !ok || n != int64(int16(n)):
		case sum.Op == token.ADD:
			return sum.X, n
		case sum.Op == token.SUB:
			return sum.X, -n
		}
	}
	return v, 0
}

// seemsBelowLength reports whether index is less than the length of x.
func (f *function) seemsBelowLength(index, x ssa.Value) bool {
	base, offset := splitOffset(index)
	size, isArray := arrayLength(x.Type())
	return f.provenByBranch(func(op token.Token, small, large ssa.Value) bool {
		over := offset // by how much index may pass the last value below large
		if small == index {
			over = 0
		} else if small != base {
			return false
		}
		if op == token.LEQ {
			over++
		} else if op != token.LSS {
			return false
		}
		if n, ok := intConstant(large); ok {
			return isArray && n <= size-over
		}
		length, more := splitOffset(large)
		return lengthOf(length) == x && over+more <= 0
	})
}

func (f *function) seemsNonNegative(v ssa.Value) bool { return f.seemsAtLeast(v, 0, searchLimit) }

func (f *function) seemsAtLeast(v ssa.Value, least int64, budget int) bool {
	if n, ok := intConstant(v); ok {
		return n >= least
	}
	if budget == 0 {
		return false
	}
	if base, offset := splitOffset(v); base != v && f.seemsAtLeast(base, least-offset, budget/2) {
		return true
	}
	if least <= 0 && f.isBuiltFromNonNegatives(v, budget/2) {
		return true
	}
	if phi, ok := v.(*ssa.Phi); ok && f.countsUpFrom(phi, least, budget/2) {
		return true
	}
	return f.provenByBranch(func(op token.Token, x, y ssa.Value) bool {
		n, ok := intConstant(y)
		return x == v && ok && (op == token.GEQ && n >= least || op == token.GTR && n >= least-1)
	})
}

func (f *function) isBuiltFromNonNegatives(v ssa.Value, budget int) bool {
	if op, ok := v.(*ssa.BinOp); ok && op.Type() == intType {
		switch op.Op {
		case token.ADD, token.MUL, token.QUO, token.REM, token.AND, token.SHR:
			return f.seemsAtLeast(op.X, 0, budget) && f.seemsAtLeast(op.Y, 0, budget)
		}
	}
	return lengthOf(v) != nil || types.Identical(v.Type().Underlying(), types.Typ[types.Byte])
}

// countsUpFrom reports whether phi starts at least or more, and only grows.
func (f *function) countsUpFrom(phi *ssa.Phi, least int64, budget int) bool {
	here := f.ssaBlock
	defer func() { f.ssaBlock = here }()
	for i, edge := range phi.Edges {
		f.ssaBlock = phi.Block().Preds[i]
		if base, step := splitOffset(edge); (base != phi || step < 0) && (i >= searchLimit || !f.seemsAtLeast(edge, least, budget)) {
			return false
		}
	}
	return true
}
