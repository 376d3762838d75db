package lower

import (
	"fmt"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"
)

func (f *function) unary(instr *ssa.UnOp) {
	switch instr.Op {
	case token.MUL:
		if place := f.place(instr.X); len(f.uses[instr]) > 0 {
			f.read(instr, place)
		}
	case token.ARROW:
		// The two-result form is the one that Yaegi gets right.
		regs := f.define(instr)
		if !instr.CommaOk {
			regs = append(regs, f.temp(boolType))
		}
		f.assign(regs, "<-"+f.inRegister(instr.X))
	default:
		f.set(instr, "%s%s", instr.Op, f.inRegister(instr.X))
	}
}

func (f *function) binary(instr *ssa.BinOp) {
	var text string
	isComparison := instr.Op.Precedence() == token.EQL.Precedence()
	if isComparison {
		text = f.comparison(instr.Op, instr.X, instr.Y)
	} else {
		text = f.arithmetic(instr)
	}
	// Yaegi can branch on a comparison, and compute straight into a variable.
	switch user := f.soleUser(instr).(type) {
	case *ssa.If:
		f.texts[instr] = text
		return
	case *ssa.Store:
		if !isComparison && user.Val == instr {
			f.texts[instr] = text
			return
		}
	case *ssa.BinOp:
		if nests(instr, user) {
			f.texts[instr] = text
			return
		}
	}
	f.set(instr, "%s", text)
}

// nests reports whether inner can be written in place as an operand of outer.
// Yaegi gives it outer's type, and parentheses would cost what nesting saves.
func nests(inner, outer *ssa.BinOp) bool {
	in, out := inner.Op.Precedence(), outer.Op.Precedence()
	if in == token.EQL.Precedence() || outer.Y == inner && (outer.Op == token.SHL || outer.Op == token.SHR) {
		return false
	}
	return in > out || in == out && outer.X == inner
}

func (f *function) arithmetic(instr *ssa.BinOp) string {
	switch instr.Op {
	case token.QUO, token.REM:
		f.checkDivisor(instr.Y)
	case token.SHL, token.SHR:
		f.checkShift(instr.Y)
	}
	return f.infix(instr.X, instr.Op, instr.Y)
}

func (f *function) infix(x ssa.Value, op token.Token, y ssa.Value) string {
	left, right := f.value(x), f.value(y)
	if isSymbol(left) && isSymbol(right) {
		left = f.copyToTemp(left, x.Type())
	}
	return fmt.Sprintf("%s %s %s", left, op, right)
}

func (f *function) comparison(op token.Token, x, y ssa.Value) string {
	if isNil(x) {
		x, y = y, x
	}
	switch {
	case isNil(x):
		return f.copyToTemp(f.boolean(op == token.EQL), boolType)
	case isNil(y) && types.IsInterface(x.Type()):
		return fmt.Sprintf("%s %s %s", selector(f.nonSymbol(x), "Tab"), op, f.zero(uintptrType))
	case isNil(y):
		return fmt.Sprintf("%s %s nil", f.nonSymbol(x), op)
	case hasInfo(x.Type(), types.IsBoolean|types.IsNumeric|types.IsString):
		return f.infix(x, op, y)
	}
	f.noteComparison(x.Type())
	left := f.inRegister(x)
	return fmt.Sprintf("%s %s %s", left, op, f.stabilize(f.changeType(f.inRegister(y), y.Type(), x.Type()), x.Type()))
}

func isNil(v ssa.Value) bool {
	c, ok := v.(*ssa.Const)
	return ok && (c.IsNil() || c.Type() == types.Typ[types.UntypedNil])
}

func (f *function) convert(instr *ssa.Convert) {
	from, to := instr.X.Type(), instr.Type()
	switch {
	case f.view(from) == f.view(to):
		f.texts[instr] = f.operand(instr.X)
	case hasInfo(from, types.IsFloat) && hasInfo(to, types.IsInteger),
		hasInfo(from, types.IsInteger) && hasInfo(to, types.IsFloat) && floatBits(to) == "32":
		// Package reflect would go by way of 64 bits, which rounds and
		// overflows differently.
		helper := f.typedHelper("Convert", f.anyParam(), f.viewsOf(to), to.Underlying())
		f.callValue(f.define(instr), helper, f.value(instr.X))
	case from == unsafePointerType || to == unsafePointerType:
		f.refuse("conversions of unsafe.Pointer are not in the interpreter", "use typed pointers")
	default:
		f.set(instr, "%s(%s)", f.viewName(to), f.inRegister(instr.X))
	}
}

// changeType returns text, a from, as a to that is laid out alike.
func (f *function) changeType(text string, from, to types.Type) string {
	switch {
	case types.IsInterface(to):
		return f.changeInterface(text, from, to)
	case f.view(from) == f.view(to):
		return text
	}
	return f.unboxByHelper(f.anyParam(), text, to)
}
