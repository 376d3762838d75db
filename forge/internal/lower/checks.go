package lower

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// Left to Yaegi, a nil pointer or a bad index panics in package reflect, with
// reflect's words and no position. So lowered code checks first, and a helper
// raises what Go would. A check that is wrongly left out costs only the wording:
// reflect still panics.

// A check is a test of a value, or of an index into one.
type check struct{ value, index ssa.Value }

// isNew reports whether c may not have been made on the way here, and notes
// that from here on it has.
func (f *function) isNew(c check) bool {
	made := f.checked[c]
	recent := made[max(0, len(made)-lookBack):]
	if slices.ContainsFunc(recent, func(b *ssa.BasicBlock) bool { return b.Dominates(f.ssaBlock) }) {
		return false
	}
	f.checked[c] = append(made, f.ssaBlock)
	return true
}

// lookBack bounds each search for a reason to leave a check out.
const lookBack = 16

func (f *function) checkNil(v ssa.Value) {
	switch v.(type) {
	case *ssa.Alloc, *ssa.Global, *ssa.FieldAddr, *ssa.IndexAddr, *ssa.MakeMap, *ssa.MakeClosure, *ssa.Function:
		return
	case *ssa.FreeVar:
		if !isWrapper(f.fn) {
			return
		}
	}
	notNil := func(op token.Token, x, y ssa.Value) bool { return op == token.NEQ && x == v && isNil(y) }
	if !f.isNew(check{value: v}) || f.isKnown(notNil) {
		return
	}
	helper := "NilPointer"
	if is[*types.Map](v.Type()) {
		helper = "NilMap"
	}
	f.emit("if %s == nil { %s }", f.variable(v), f.siteCall(helper))
}

// isKnown reports whether a comparison that holds here satisfies wanted.
func (f *function) isKnown(wanted func(op token.Token, x, y ssa.Value) bool) bool {
	for b, n := f.ssaBlock, 0; b != nil && n < lookBack; b, n = b.Idom(), n+1 {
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
				op = map[token.Token]token.Token{token.EQL: token.NEQ, token.GEQ: token.LSS, token.LSS: token.GEQ}[op]
			}
			if wanted(op, cond.X, cond.Y) {
				return true
			}
		}
	}
	return false
}

func (f *function) checkDivisor(v ssa.Value) {
	if n, isConst := intConstant(v); hasInfo(v.Type(), types.IsInteger) && (!isConst || n == 0) {
		f.emit("if %s == %s { %s }", f.variable(v), f.zero(v.Type()), f.siteCall("DivideByZero"))
	}
}

func (f *function) checkShift(count ssa.Value) {
	// Only a sure thing will do here, since reflect would not notice.
	if n, isConst := intConstant(count); !hasInfo(count.Type(), types.IsUnsigned) && (!isConst || n < 0) {
		f.emit("if %s < %s { %s }", f.variable(count), f.zero(count.Type()), f.siteCall("Fault", `"negative shift amount"`))
	}
}

func intConstant(v ssa.Value) (int64, bool) {
	if c, ok := v.(*ssa.Const); ok && c.Value != nil && c.Value.Kind() == constant.Int {
		return constant.Int64Val(c.Value)
	}
	return 0, false
}

// asInt returns an index or a size as an int, in a register or a symbol.
func (f *function) asInt(v ssa.Value) string {
	if n, ok := intConstant(v); ok {
		return f.integer(n)
	}
	if f.view(v.Type()) == f.view(intType) {
		return f.variable(v)
	}
	return f.copied("int("+f.variable(v)+")", intType)
}

// arrayLength returns the length of an array, or of the one a pointer points to.
func arrayLength(typ types.Type) (int64, bool) {
	if is[*types.Pointer](typ) {
		typ = elem(typ)
	}
	if array, ok := typ.Underlying().(*types.Array); ok {
		return array.Len(), true
	}
	return 0, false
}

// length returns the length of a slice, string or array. It is taken once, in
// the block that makes the value, and so outside any loop that only reads it.
func (f *function) length(v ssa.Value) string {
	if n, ok := arrayLength(v.Type()); ok {
		return f.integer(n)
	}
	if f.lengths[v] == "" {
		here := f.block
		if instr, ok := v.(ssa.Instruction); ok {
			f.block = f.blocks[instr.Block()]
		} else {
			f.block = f.blocks[f.fn.Blocks[0]]
		}
		f.lengths[v] = f.copied("len("+f.variable(v)+")", intType)
		f.block = here
	}
	return f.lengths[v]
}

// checkIndex checks an index into x and returns it, fit to go in brackets.
func (f *function) checkIndex(x, index ssa.Value) string {
	n, isConst := intConstant(index)
	size, isArray := arrayLength(x.Type())
	switch {
	case isArray && isConst && 0 <= n && n < size:
		return f.integer(n)
	case isArray && size > 255 && f.view(index.Type()) == f.view(types.Typ[types.Byte]):
		return f.variable(index)
	}
	inRange := func(op token.Token, i, limit ssa.Value) bool {
		bound, isBound := intConstant(limit)
		return op == token.LSS && i == index && (lengthOf(limit) == x || isArray && isBound && bound <= size)
	}
	i := f.asInt(index)
	if isConst && (isArray || n < 0) {
		i = f.copied(i, intType) // or Yaegi would refuse to compile it
	}
	if f.isNew(check{x, index}) {
		fail := func() string { return f.siteCall("BadIndex", i, f.length(x)) }
		if !f.seemsNatural(index, lookBack) {
			f.checkSign(index, i, fail())
		}
		if !f.isKnown(inRange) {
			f.emit("if %s >= %s { %s }", i, f.length(x), fail())
		}
	}
	return i
}

// checkSlice checks the bounds of a slice expression, and returns them.
func (f *function) checkSlice(instr *ssa.Slice) []string {
	if instr.Low == nil && instr.High == nil {
		return []string{"", ""}
	}
	bounds := []string{f.integer(0), ""}
	for i, v := range []ssa.Value{instr.Low, instr.High, instr.Max} {
		if v != nil {
			bounds = append(bounds[:i], append([]string{f.asInt(v)}, bounds[min(i+1, len(bounds)):]...)...)
		}
	}
	limit, helper := "", "BadStringSlice"
	if is[*types.Slice](instr.X.Type()) {
		helper = "BadSlice"
	}
	if helper == "BadSlice" && instr.High != nil {
		limit = f.copied("cap("+f.variable(instr.X)+")", intType)
	} else {
		limit = f.length(instr.X)
	}
	if instr.High == nil {
		bounds[1] = limit
	}
	fail := f.siteCall(helper, append([]string{limit}, bounds...)...)
	if instr.Low != nil {
		f.checkSign(instr.Low, bounds[0], fail)
	}
	chain := append(slices.Clone(bounds), limit)
	for i := range bounds {
		if i > 0 || instr.Low != nil || !f.seemsNatural(instr.High, lookBack) {
			f.checkOrder(chain[i], chain[i+1], fail)
		}
	}
	// Yaegi refuses to compile constant bounds that it can see are wrong.
	for i, bound := range bounds {
		if _, isArray := arrayLength(instr.X.Type()); isSymbol(bound) && (isArray || i > 0 && instr.Low != nil) {
			bounds[i] = f.copied(bound, intType)
		}
	}
	return bounds
}

// checkOrder calls fail unless the int low is at most high.
func (f *function) checkOrder(low, high, fail string) {
	if low == high {
		return
	}
	if isSymbol(low) && isSymbol(high) {
		low = f.copied(low, intType)
	}
	f.emit("if %s > %s { %s }", low, high, fail)
}

// checkSign calls fail if v, whose text as an int is given, is negative.
func (f *function) checkSign(v ssa.Value, text, fail string) {
	if !f.seemsNatural(v, lookBack) {
		f.checkOrder(f.integer(0), text, fail)
	}
}

// seemsNatural reports whether v is at least zero, overflow aside.
func (f *function) seemsNatural(v ssa.Value, budget int) bool {
	if n, ok := intConstant(v); ok {
		return n >= 0
	}
	if budget == 0 {
		return false
	}
	natural := func(v ssa.Value) bool { return f.seemsNatural(v, budget/2) }
	switch v := v.(type) {
	case *ssa.Phi:
		return !slices.ContainsFunc(v.Edges, func(edge ssa.Value) bool {
			step, ok := edge.(*ssa.BinOp)
			counts := ok && step.Op == token.ADD && step.X == v && natural(step.Y)
			return edge != v && !counts && !natural(edge)
		})
	case *ssa.BinOp:
		if index, ok := v.X.(*ssa.Phi); ok && index.Comment == "rangeindex" && v.Op == token.ADD {
			return true
		}
		if slices.Contains([]token.Token{token.ADD, token.MUL, token.QUO, token.REM, token.AND, token.SHR}, v.Op) && natural(v.X) && natural(v.Y) {
			return true
		}
	}
	atLeastZero := func(op token.Token, x, y ssa.Value) bool {
		n, ok := intConstant(y)
		return x == v && ok && n >= 0 && (op == token.GEQ || op == token.GTR)
	}
	return lengthOf(v) != nil || hasInfo(v.Type(), types.IsUnsigned) && f.specs[f.view(v.Type())].Name == "uint8" || f.isKnown(atLeastZero)
}
