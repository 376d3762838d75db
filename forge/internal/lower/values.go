package lower

import (
	"fmt"
	"go/types"

	"golang.org/x/tools/go/ssa"
)

// value returns the text of v. That text is a register, a symbol, or an expression
// left for the only user of v to evaluate. Text that is kept for later must go through
// stabilize first.
func (f *function) value(v ssa.Value) string {
	if text, ok := f.texts[v]; ok {
		return text
	}
	if place, ok := f.places[v]; ok {
		taken := takenAddress{v, f.block}
		if f.addresses[taken] == "" {
			f.addresses[taken] = f.copyToTemp(f.address(v, place), v.Type())
		}
		return f.addresses[taken]
	}
	if values := f.varargs[v]; values != nil {
		return f.pack(values, v.Type())
	}
	switch v := v.(type) {
	case *ssa.Const:
		if v.Value == nil {
			return f.zero(v.Type())
		}
		return f.constant(v.Value, v.Type())
	case *ssa.Global:
		return f.global(v)
	case *ssa.Function:
		if isCompiled(v) {
			return f.funcSymbol(v)
		}
		return "*" + f.funcSymbol(v)
	}
	panic(fmt.Sprintf("%s is used before it is set", v))
}

func (f *function) values(list []ssa.Value) []string { return each(list, f.value) }

// zero returns the zero of typ. Yaegi takes a symbol that is a nil pointer for
// a type, so a register that is never set stands for one.
func (f *function) zero(typ types.Type) string {
	if !is[*types.Pointer](typ) {
		return f.constant(nil, typ)
	}
	if f.nils[f.view(typ)] == "" {
		f.nils[f.view(typ)] = f.newRegister(register{typ: f.view(typ), pinned: true, isZero: true})
	}
	return f.nils[f.view(typ)]
}

func (f *function) temp(typ types.Type) string {
	return f.newRegister(register{typ: f.view(typ), hasFloat: firstFloat(typ) != nil})
}

// pinnedTemp returns a register that shares its variable with no other.
func (f *function) pinnedTemp(typ types.Type) string {
	return f.newRegister(register{typ: f.view(typ), pinned: true, hasFloat: firstFloat(typ) != nil})
}

// define returns new registers for v: one, or one for each member of a tuple.
func (f *function) define(v ssa.Value) []string {
	regs := each(members(v.Type()), f.temp)
	if is[*types.Tuple](v.Type()) {
		f.tuples[v] = regs
	} else {
		f.texts[v] = regs[0]
	}
	return regs
}

// set computes v now.
func (f *function) set(v ssa.Value, format string, args ...any) {
	f.assign(f.define(v), fmt.Sprintf(format, args...))
}

// read defines v as the content of place. If that is safe, the read is left to the
// user of v.
func (f *function) read(v ssa.Value, place string) {
	switch f.soleUser(v).(type) {
	case *ssa.Field, *ssa.Index, *ssa.Store, *ssa.Return:
		f.texts[v] = place
	case nil:
		f.set(v, "%s", place)
	default:
		// A whole local variable would pass for a register, which never changes.
		// In a loop, the step that found the place reads it quicker than Yaegi.
		if f.texts[v] = place; isRegister(place) || f.followsOperation() {
			f.set(v, "%s", place)
		}
	}
}

// copyToTemp evaluates text into a new register.
func (f *function) copyToTemp(text string, typ types.Type) string {
	reg := f.temp(typ)
	f.assign([]string{reg}, text)
	return reg
}

// stabilize returns text as a register or a symbol, whose value cannot change later.
func (f *function) stabilize(text string, typ types.Type) string {
	if isRegister(text) || isSymbol(text) {
		return text
	}
	return f.copyToTemp(text, typ)
}

// inRegister returns v in a register. Yaegi folds operations on symbols as it
// compiles, and sometimes gets them wrong.
func (f *function) inRegister(v ssa.Value) string {
	text := f.value(v)
	if isRegister(text) {
		return text
	}
	reg := f.copyToTemp(text, v.Type())
	if _, pending := f.texts[v]; pending && !isSymbol(text) {
		f.texts[v] = reg
	}
	return reg
}

// operand returns v as a register or a symbol.
func (f *function) operand(v ssa.Value) string {
	switch v.(type) {
	case *ssa.Const, *ssa.Global:
		return f.value(v)
	}
	return f.inRegister(v)
}

// nonSymbol returns v as anything but a symbol.
func (f *function) nonSymbol(v ssa.Value) string {
	text := f.value(v)
	if isSymbol(text) {
		return f.copyToTemp(text, v.Type())
	}
	return text
}
