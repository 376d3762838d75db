package lower

import (
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// Left to Yaegi, a nil pointer or a bad index panics in package reflect, with
// reflect's words and no position. So lowered code checks first, and a helper
// raises what Go would. A check that is wrongly left out costs only the wording:
// reflect still panics.

// A check identifies a run-time check: of a value for nil, of an index for its sign,
// or with both set, of that index against that value's length.
type check struct{ value, index ssa.Value }

// needsCheck reports whether c may not have been made on the way to the current block,
// and records that from here on it has.
func (f *function) needsCheck(c check) bool {
	made := f.checked[c]
	recent := made[max(0, len(made)-searchLimit):]
	if slices.ContainsFunc(recent, func(b *ssa.BasicBlock) bool { return b.Dominates(f.ssaBlock) }) {
		return false
	}
	f.checked[c] = append(made, f.ssaBlock)
	return true
}

func (f *function) failIf(cond, fail string) { f.emit("if %s { %s }", f.condition(cond), fail) }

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
	if !f.needsCheck(check{value: v}) || f.provenByBranch(notNil) {
		return
	}
	helper := "NilPointer"
	if is[*types.Map](v.Type()) {
		helper = "NilMap"
	} else if f.tryOperation(OpNotNil, nil, f.inRegister(v)) {
		return
	}
	f.failIf(f.inRegister(v)+" == nil", f.siteCall(helper))
}

// checkReceiver is the check of a wrapper that calls a value's method by pointer.
func (f *function) checkReceiver(pointer string, typ types.Type) {
	qualified := typePrinter{localTypes: f.localTypes, inArguments: true}.spell(typ)
	_, name, _ := strings.Cut(qualified, ".")
	text := fmt.Sprintf("value method %s.%s called using nil *%s pointer", qualified, strings.TrimSuffix(f.fn.Name(), "$thunk"), name)
	f.failIf(pointer+" == nil", callText(f.helper("PlainFault"), f.constant(constant.MakeString(text), stringType)))
}

// checkKey makes a key that cannot be hashed panic even if the map is empty. For an
// empty map the runtime looks only at the key's type, and would see our view of it.
func (f *function) checkKey(m, key ssa.Value) {
	if f.noteComparison(key.Type()) {
		helper := f.typedHelper("CheckKey", append(f.viewsOf(stringType), f.anyParam()...), nil, m.Type().Underlying())
		f.failIf(f.copyToTemp("len("+f.inRegister(m)+")", intType)+" == "+f.integer(0), callText(helper, strconv.Quote(f.site), f.operand(key)))
	}
}

func (f *function) checkDivisor(v ssa.Value) {
	if n, isConst := intConstant(v); hasInfo(v.Type(), types.IsInteger) && (!isConst || n == 0) {
		f.failIf(f.inRegister(v)+" == "+f.zero(v.Type()), f.siteCall("DivideByZero"))
	}
}

func (f *function) checkShift(count ssa.Value) {
	// Package reflect does not repeat this check, so it is left out only for a constant.
	if n, isConst := intConstant(count); !hasInfo(count.Type(), types.IsUnsigned) && (!isConst || n < 0) {
		f.failIf(f.inRegister(count)+" < "+f.zero(count.Type()), f.siteCall("Fault", `"negative shift amount"`))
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
		return f.inRegister(v)
	}
	return f.copyToTemp("int("+f.inRegister(v)+")", intType)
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

// length returns the length of a slice, string or array. It is taken outside
// any loop that only reads the value.
func (f *function) length(v ssa.Value) string {
	if n, ok := arrayLength(v.Type()); ok {
		return f.integer(n)
	}
	return f.deriveOnce(v, func(x string) string {
		n := f.temp(intType)
		f.operationOrAssign(OpLen, []string{n}, "len("+x+")", x)
		return n
	})
}

// deriveOnce returns the register that write computes from v. It calls write only
// once, in the block that defines v.
func (f *function) deriveOnce(v ssa.Value, write func(x string) string) string {
	if f.derived[v] == "" {
		here, home := f.block, f.fn.Blocks[0]
		if instr, ok := v.(ssa.Instruction); ok {
			home = instr.Block()
			if i := slices.IndexFunc(home.Succs, func(b *ssa.BasicBlock) bool { return f.asserted[b] == v }); i >= 0 {
				home = home.Succs[i]
			}
		}
		f.block = f.tails[home]
		f.derived[v] = write(f.inRegister(v))
		f.block = here
	}
	return f.derived[v]
}

// checkIndex checks an index into x and returns it, fit to go in brackets.
func (f *function) checkIndex(x, index ssa.Value) string {
	n, isConst := intConstant(index)
	size, isArray := arrayLength(x.Type())
	switch {
	case isArray && isConst && 0 <= n && n < size:
		return f.integer(n)
	case isArray && size > 255 && f.view(index.Type()) == f.view(types.Typ[types.Byte]):
		return f.inRegister(index)
	}
	i := f.asInt(index)
	if isConst && (isArray || n < 0) {
		i = f.copyToTemp(i, intType) // or Yaegi would refuse to compile it
	}
	if f.needsCheck(check{x, index}) {
		helper := "BadIndex"
		if hasInfo(index.Type(), types.IsUnsigned) {
			helper = "BadUnsignedIndex"
		}
		fail := func() string { return f.siteCall(helper, i, f.length(x)) }
		if !f.seemsNonNegative(index) && f.needsCheck(check{index: index}) {
			f.checkAtMost(f.integer(0), i, fail())
		}
		if !f.seemsBelowLength(index, x) {
			f.failIf(i+" >= "+f.length(x), fail())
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
	for i, v := range []ssa.Value{instr.Low, instr.High} {
		if v != nil {
			bounds[i] = f.asInt(v)
		}
	}
	if instr.Max != nil {
		bounds = append(bounds, f.asInt(instr.Max))
	}
	var limit string
	helper := "BadStringSlice"
	if is[*types.Slice](instr.X.Type()) {
		helper = "BadSlice"
	}
	if helper == "BadSlice" && instr.High != nil {
		limit = f.copyToTemp("cap("+f.inRegister(instr.X)+")", intType)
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
		if i > 0 || instr.Low != nil || !f.seemsNonNegative(instr.High) {
			f.checkAtMost(chain[i], chain[i+1], fail)
		}
	}
	// Yaegi refuses to compile constant bounds that it can see are wrong.
	for i, bound := range bounds {
		if _, isArray := arrayLength(instr.X.Type()); isSymbol(bound) && (isArray || i > 0 && instr.Low != nil) {
			bounds[i] = f.copyToTemp(bound, intType)
		}
	}
	return bounds
}

// checkAtMost calls fail unless the int low is at most high.
func (f *function) checkAtMost(low, high, fail string) {
	if low == high {
		return
	}
	if isSymbol(low) && isSymbol(high) {
		low = f.copyToTemp(low, intType)
	}
	f.failIf(low+" > "+high, fail)
}

// checkSign calls fail if v, whose text as an int is given, is negative.
func (f *function) checkSign(v ssa.Value, text, fail string) {
	if !f.seemsNonNegative(v) {
		f.checkAtMost(f.integer(0), text, fail)
	}
}
