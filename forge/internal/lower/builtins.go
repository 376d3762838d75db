package lower

import (
	"go/types"
	"strconv"

	"golang.org/x/tools/go/ssa"
)

func (f *function) builtin(instr *ssa.Call, name string) {
	args := instr.Call.Args
	switch name {
	case "len":
		if t := args[0].Type(); is[*types.Slice](t) || hasInfo(t, types.IsString) {
			f.texts[instr] = f.length(args[0])
			return
		}
		f.set(instr, "len(%s)", f.nonSymbol(args[0]))
	case "cap":
		f.set(instr, "cap(%s)", f.nonSymbol(args[0]))
	case "append":
		f.writeAppend(instr, args[0], args[1])
	case "copy":
		f.set(instr, "copy(%s, %s)", f.inRegister(args[0]), f.inRegister(args[1]))
	case "delete":
		f.checkKey(args[0], args[1])
		f.emit("delete(%s, %s)", f.inRegister(args[0]), f.inRegister(args[1]))
	case "min", "max":
		f.writeMinMax(instr, name)
	case "real", "imag", "complex":
		helper := map[string]string{"real": "Real", "imag": "Imag", "complex": "Complex"}[name]
		f.set(instr, "%s", callText(f.helper(helper+floatBits(args[0].Type())), f.values(args)...))
	case "ssa:wrapnilchk":
		f.texts[instr] = f.inRegister(args[0])
		f.checkReceiver(f.texts[instr], elem(instr.Type()))
	case "ssa:deferstack":
		if f.texts[instr] = f.defers; f.defers == "" {
			f.texts[instr] = f.zero(unsafePointerType)
		}
	default:
		parts := f.builtinHelper(name, args)
		f.callValue(f.define(instr), parts[0], parts[1:]...)
	}
}

// builtinHelper returns a helper that does what a built-in statement does, and
// then its arguments.
func (f *function) builtinHelper(name string, args []ssa.Value) []string {
	texts := f.values(args)
	site := strconv.Quote(f.site)
	switch name {
	case "recover":
		return []string{f.typedHelper("Recover", f.viewsOf(unsafePointerType), f.viewsOf(anyType)), f.claimed}
	case "panic":
		return []string{f.typedHelper("Panic", f.viewsOf(stringType, anyType), nil), site, texts[0]}
	case "close":
		return []string{f.helper("Close"), site, texts[0]}
	}
	helper := map[string]string{"clear": "Clear", "copy": "Copy", "delete": "Delete", "print": "Print", "println": "Println"}[name]
	if helper == "" {
		panic("unexpected built-in " + name)
	}
	return append([]string{f.helper(helper)}, texts...)
}

func (f *function) writeAppend(instr *ssa.Call, slice, more ssa.Value) {
	values := f.varargs[more]
	element := elem(instr.Type())
	if sizes().Sizeof(element) == 0 { // only such a slice can be long enough to overflow
		added := f.integer(int64(len(values)))
		if values == nil {
			added = f.length(more)
		}
		f.failIf(f.copyToTemp(f.length(slice)+" + "+added, intType)+" < "+f.integer(0), f.cannotGrow())
	}
	// Yaegi tells an element from a slice of them by type, not by the dots.
	if values == nil || f.view(element) == f.view(instr.Type()) {
		f.set(instr, "append(%s, %s...)", f.inRegister(slice), f.inRegister(more))
		return
	}
	args := []string{f.nonSymbol(slice)}
	for _, v := range values {
		switch {
		case types.IsInterface(element) && !types.IsInterface(v.Type()):
			args = append(args, f.box(v, element))
		case len(values) > 1: // an earlier element may overwrite where this one is
			args = append(args, f.operand(v))
		default:
			args = append(args, f.value(v))
		}
	}
	f.operationOrAssign(OpAppend, f.define(instr), callText("append", args...), args...)
}

func (f *function) writeMinMax(instr *ssa.Call, name string) {
	args := each(instr.Call.Args, f.operand)
	best := f.copyToTemp(args[0], instr.Type())
	for _, arg := range args[1:] {
		switch {
		case hasInfo(instr.Type(), types.IsFloat): // NaN and -0 have rules of their own
			helper := map[string]string{"min": "Min", "max": "Max"}[name] + floatBits(instr.Type())
			f.assign([]string{best}, callText(f.helper(helper), best, arg))
		case name == "min":
			f.compute([]string{best}, "if "+arg+" < "+best+" { "+best+" = "+arg+" }", arg+" "+best)
		default:
			f.compute([]string{best}, "if "+arg+" > "+best+" { "+best+" = "+arg+" }", arg+" "+best)
		}
	}
	f.texts[instr] = best
}

// floatBits returns the size of a float, or of each part of a complex number.
func floatBits(typ types.Type) string {
	if kind := typ.Underlying().(*types.Basic).Kind(); kind == types.Float32 || kind == types.Complex64 {
		return "32"
	}
	return "64"
}
