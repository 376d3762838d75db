package synth

import (
	"reflect"
	"unsafe"
)

// What follows works on values in place, where package reflect would copy them
// to the heap. The runtime promises to keep these reachable (go.dev/issue/67401).

//go:linkname unsafeNew reflect.unsafe_New
func unsafeNew(t *header) unsafe.Pointer

//go:linkname typedmemmove runtime.typedmemmove
//go:noescape
func typedmemmove(t *header, to, from unsafe.Pointer)

//go:linkname growslice runtime.growslice
func growslice(old unsafe.Pointer, newLen, oldCap, added int, elem *header) SliceHeader

//go:linkname mapaccess2 runtime.mapaccess2
func mapaccess2(t *header, m, key unsafe.Pointer) (unsafe.Pointer, bool)

//go:linkname mapassign runtime.mapassign
func mapassign(t *header, m, key unsafe.Pointer) unsafe.Pointer

// A SliceHeader is a slice of any type.
type SliceHeader struct {
	Data     unsafe.Pointer
	Len, Cap int
}

// A Layout allocates and copies the values of one type.
type Layout struct {
	h       *header
	isWords bool
}

// LayoutOf returns the layout of t.
func LayoutOf(t reflect.Type) Layout {
	return Layout{headerOf(t), t.Kind() == reflect.Struct && t.ConvertibleTo(reflect.TypeFor[Words]())}
}

// New returns the address of a new zero value.
func (l Layout) New() unsafe.Pointer { return unsafeNew(l.h) }

// Copy copies one value.
func (l Layout) Copy(to, from unsafe.Pointer) {
	const word = unsafe.Sizeof(to)
	switch size, pointers := l.h.size, l.h.ptrBytes; {
	case size == word && pointers == 0:
		*(*uint64)(to) = *(*uint64)(from)
	case size == word:
		*(*unsafe.Pointer)(to) = *(*unsafe.Pointer)(from)
	case size == 2*word && pointers == word:
		*(*string)(to) = *(*string)(from)
	case size == 3*word && pointers == word:
		*(*SliceHeader)(to) = *(*SliceHeader)(from)
	case l.isWords:
		*(*Words)(to) = *(*Words)(from)
	case size == 1:
		*(*byte)(to) = *(*byte)(from)
	default:
		typedmemmove(l.h, to, from)
	}
}

// Extend returns s, a slice of these values, longer by n. Like append, it
// moves the slice if it must.
func (l Layout) Extend(s SliceHeader, n int) SliceHeader {
	if s.Len += n; uint(s.Len) > uint(s.Cap) {
		return growslice(s.Data, s.Len, s.Cap, n, l.h)
	}
	return s
}

// Find returns the address of a key's element in m, a map of this type.
func (l Layout) Find(m, key unsafe.Pointer) (element unsafe.Pointer, found bool) {
	return mapaccess2(l.h, m, key)
}

// Insert is Find, but adds the key if it is missing.
func (l Layout) Insert(m, key unsafe.Pointer) unsafe.Pointer { return mapassign(l.h, m, key) }
