package lower

import (
	"go/types"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// On each call of a function, Yaegi allocates room for the value of every
// subexpression in it, even one that only names a place. For a large array or
// struct that would dwarf the work, so its address is computed by a helper.

// largeSize is where allocating costs more than calling a helper.
const largeSize = 2048

func isLarge(typ types.Type) bool { return sizes().Sizeof(typ) > largeSize }

func (f *function) largeField(instr *ssa.FieldAddr) {
	f.checkNil(instr.X)
	helper := f.symbol("Field", Symbol{
		Kind: HelperSymbol, Value: "Field", Member: f.fieldName(elem(instr.X.Type()), instr.Field),
		Type: f.funcView(f.viewsOf(instr.X.Type()), f.viewsOf(instr.Type())),
	})
	f.set(instr, "%s(%s)", helper, f.value(instr.X))
}

func (f *function) largeElement(instr *ssa.IndexAddr) {
	if is[*types.Pointer](instr.X.Type()) {
		f.checkNil(instr.X)
	}
	f.set(instr, "%s", f.elementAddress(instr, f.operand(instr.X), f.checkIndex(instr.X, instr.Index)))
}

// elementAddress returns the address of an element of a slice, or of the array
// that a pointer points to.
func (f *function) elementAddress(v ssa.Value, base, index string) string {
	return callText(f.typedHelper("Element", append(f.anyParam(), f.anyParam()...), f.viewsOf(v.Type())), base, index)
}

// address returns the expression for v, the address of place.
func (f *function) address(v ssa.Value, place string) string {
	// Yaegi takes no address of an element of an array that is behind a pointer.
	if element, ok := v.(*ssa.IndexAddr); ok && is[*types.Pointer](element.X.Type()) && f.places[element.X] == "" {
		array, index, _ := strings.Cut(strings.TrimSuffix(place, "]"), "[")
		return f.elementAddress(v, array, index)
	}
	f.notePointerTo(place)
	return "&" + place
}

// sliceable returns the array that pointer points to, in a form that can be sliced.
func (f *function) sliceable(pointer ssa.Value) string {
	array := elem(pointer.Type())
	if !isLarge(array) {
		return "(" + f.place(pointer) + ")"
	}
	f.checkNil(pointer)
	slice := types.NewSlice(elem(array))
	return f.copyToTemp(callText(f.typedHelper("Whole", f.anyParam(), f.viewsOf(slice)), f.value(pointer)), slice)
}
