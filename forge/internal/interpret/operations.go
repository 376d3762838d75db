package interpret

import (
	"reflect"
	"unsafe"

	"github.com/mentask-go/mentask/forge/internal/lower"
	"github.com/mentask-go/mentask/forge/internal/synth"
)

// newOperation returns the code of an operation with the results r and arguments
// a. One variable may be both, so each reads all that it needs before it writes.
func newOperation(kind lower.OpKind, r, a []operand) func(variables) {
	switch kind {
	case lower.OpMove:
		to, from, layout := r[0], a[0], synth.LayoutOf(r[0].typ)
		return func(v variables) { layout.Copy(to.address(v), from.address(v)) }
	case lower.OpNotNil:
		return func(v variables) {
			if a[0].word(v) == nil {
				*nilIntPointer = 0
			}
		}
	case lower.OpNew:
		layout := synth.LayoutOf(r[0].typ.Elem())
		return func(v variables) { *(*unsafe.Pointer)(r[0].address(v)) = layout.New() }
	case lower.OpBox:
		return boxOperation(r[0], *(*uintptr)(a[0].symbol), a[1])
	case lower.OpLen:
		return func(v variables) { *(*int)(r[0].address(v)) = len(*(*string)(a[0].address(v))) }
	case lower.OpElement:
		return elementOperation(r[0], a[0], a[1])
	case lower.OpSlice:
		return sliceOperation(r[0], a[0], a[1], a[2:])
	case lower.OpAppend:
		return appendOperation(r[0], a[0], a[1:])
	case lower.OpLookup:
		return lookupOperation(r, a[0], a[1])
	case lower.OpUpdate:
		return updateOperation(a[0], a[1], a[2])
	case lower.OpCall:
		return callOperation(r, a[0], a[1:])
	case lower.OpSave:
		return newSavedFrame(a[1:]).save(a[0])
	case lower.OpRestore:
		return newSavedFrame(r).restore(a[0])
	}
	panic("no operation " + kind)
}

func boxOperation(to operand, tab uintptr, from operand) func(variables) {
	if tab == 0 {
		panic("a type lacks a method that the type checker saw")
	}
	if synth.IsDirect(from.typ) {
		return func(v variables) { *(*synth.Words)(to.address(v)) = synth.Words{Tab: tab, Data: from.word(v)} }
	}
	layout := synth.LayoutOf(from.typ)
	return func(v variables) {
		data := layout.New()
		layout.Copy(data, from.address(v))
		*(*synth.Words)(to.address(v)) = synth.Words{Tab: tab, Data: data}
	}
}

// zeroSized is any slice, seen as one whose elements have size zero. Indexing or
// slicing it makes Go's bounds checks, with their panics, and does not change its data
// pointer.
type zeroSized = []struct{}

func elementOperation(to, of, index operand) func(variables) {
	if of.typ.Kind() == reflect.String {
		return func(v variables) { *(*byte)(to.address(v)) = (*(*string)(of.address(v)))[index.int(v)] }
	}
	size := int(of.typ.Elem().Size())
	if of.typ.Kind() == reflect.Array {
		bounds := make(zeroSized, of.typ.Len())
		return func(v variables) {
			i := index.int(v)
			_ = bounds[i]
			*(*unsafe.Pointer)(to.address(v)) = unsafe.Add(of.address(v), i*size)
		}
	}
	return func(v variables) {
		s, i := of.address(v), index.int(v)
		_ = (*(*zeroSized)(s))[i]
		*(*unsafe.Pointer)(to.address(v)) = unsafe.Add((*synth.SliceHeader)(s).Data, i*size)
	}
}

func sliceOperation(to, of, low operand, high []operand) func(variables) {
	if of.typ.Kind() == reflect.String {
		if len(high) == 0 {
			return func(v variables) { *(*string)(to.address(v)) = (*(*string)(of.address(v)))[low.int(v):] }
		}
		return func(v variables) { *(*string)(to.address(v)) = (*(*string)(of.address(v)))[low.int(v):high[0].int(v)] }
	}
	size := int(of.typ.Elem().Size())
	return func(v variables) {
		s, start := *(*zeroSized)(of.address(v)), low.int(v)
		data := unsafe.Pointer(unsafe.SliceData(s))
		switch len(high) {
		case 0:
			s = s[start:]
		case 1:
			s = s[start:high[0].int(v)]
		default:
			s = s[start:high[0].int(v):high[1].int(v)]
		}
		if cap(s) > 0 { // or it would point past its array
			data = unsafe.Add(data, start*size)
		}
		*(*synth.SliceHeader)(to.address(v)) = synth.SliceHeader{Data: data, Len: len(s), Cap: cap(s)}
	}
}

func appendOperation(to, slice operand, elements []operand) func(variables) {
	layout, size := synth.LayoutOf(to.typ.Elem()), int(to.typ.Elem().Size())
	return func(v variables) {
		s := layout.Extend(*(*synth.SliceHeader)(slice.address(v)), len(elements))
		for i := range elements {
			layout.Copy(unsafe.Add(s.Data, (s.Len-len(elements)+i)*size), elements[i].address(v))
		}
		*(*synth.SliceHeader)(to.address(v)) = s
	}
}

func lookupOperation(results []operand, m, key operand) func(variables) {
	table, element := synth.LayoutOf(m.typ), synth.LayoutOf(m.typ.Elem())
	zero := element.New()
	return func(v variables) {
		at, found := table.Find(m.word(v), key.address(v))
		if !found {
			at = zero
		}
		element.Copy(results[0].address(v), at)
		if len(results) > 1 {
			*(*bool)(results[1].address(v)) = found
		}
	}
}

func updateOperation(m, key, value operand) func(variables) {
	table, element := synth.LayoutOf(m.typ), synth.LayoutOf(m.typ.Elem())
	return func(v variables) { element.Copy(table.Insert(m.word(v), key.address(v)), value.address(v)) }
}

func callOperation(results []operand, fn operand, args []operand) func(variables) {
	caller := synth.NewCaller(fn.typ)
	asDeclared := !fn.typ.IsVariadic()
	for i := 0; asDeclared && i < len(args); i++ {
		asDeclared = args[i].typ == fn.typ.In(i)
	}
	if caller != nil && asDeclared {
		return func(v variables) {
			var in, out synth.Addresses
			for i := range args {
				in[i] = args[i].address(v)
			}
			for i := range results {
				out[i] = results[i].address(v)
			}
			caller.Call(fn.word(v), &in, &out)
		}
	}
	return func(v variables) {
		in := make([]reflect.Value, len(args))
		for i := range args {
			in[i] = args[i].value(v)
		}
		for i, result := range fn.value(v).Call(in) {
			results[i].value(v).Set(result)
		}
	}
}
