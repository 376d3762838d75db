package synth

import (
	"reflect"
	"unsafe"
)

// Go passes each word of a call's arguments and results in the next free
// register, of the integer ones or the floating-point ones. So every function
// whose words all fit can be called as if it took all the registers, which is
// many times quicker than reflect's Call.

// amd64 has nine integer registers for this, and arm64 more.
const intRegisters, floatRegisters = 9, 2

type allRegistersFunc func(a, b, c, d, e, f, g, h, i uintptr, x, y float64) (j, k, l, m, n, o, p, q, r uintptr, z, w float64)

// maxValues is the most arguments, and the most results, that a Caller handles.
const maxValues = intRegisters + floatRegisters

// Addresses are where a call's arguments are, or where its results go.
type Addresses [maxValues]unsafe.Pointer

// A part is the piece of a value that takes one register.
type part struct {
	value, register int // floating-point registers are numbered after the others
	offset, size    uintptr
	isPointer       bool
}

// A Caller calls the functions of one type.
type Caller struct{ in, out []part }

// NewCaller returns nil if the arguments or results of the func type t do not
// all go in registers.
func NewCaller(t reflect.Type) *Caller {
	in, inFit := assignRegisters(t.NumIn(), t.In)
	out, outFit := assignRegisters(t.NumOut(), t.Out)
	if !inFit || !outFit {
		return nil
	}
	return &Caller{in, out}
}

func assignRegisters(count int, typeOf func(int) reflect.Type) (parts []part, fit bool) {
	ints, floats := 0, 0
	var assign func(value int, t reflect.Type, offset uintptr) bool
	assign = func(value int, t reflect.Type, offset uintptr) bool {
		words := func(size uintptr, arePointers ...bool) bool {
			for i, isPointer := range arePointers {
				parts = append(parts, part{value, ints, offset + uintptr(i)*size, size, isPointer})
				ints++
			}
			return true
		}
		switch t.Kind() {
		case reflect.Array, reflect.Float32, reflect.Complex64, reflect.Complex128:
			return false
		case reflect.Struct:
			for f := range t.Fields() {
				if !assign(value, f.Type, offset+f.Offset) {
					return false
				}
			}
			return true
		case reflect.Float64:
			parts = append(parts, part{value: value, register: intRegisters + floats, offset: offset, size: 8})
			floats++
			return true
		case reflect.String:
			return words(8, true, false)
		case reflect.Slice:
			return words(8, true, false, false)
		case reflect.Interface:
			return words(8, false, true)
		}
		return words(t.Size(), headerOf(t).ptrBytes > 0)
	}
	for i := range count {
		if !assign(i, typeOf(i), 0) {
			return nil, false
		}
	}
	return parts, count <= maxValues && ints <= intRegisters && floats <= floatRegisters
}

// Call calls fn, which is a func value as a pointer. The collector cannot see a
// pointer while it is in r. That is safe because an argument is still at its address,
// and a result is stored before any other call can stop the goroutine.
//
//go:norace
//go:nocheckptr
func (c *Caller) Call(fn unsafe.Pointer, in, out *Addresses) {
	var r struct {
		ints   [intRegisters]uintptr
		floats [floatRegisters]float64
	}
	all := (*[maxValues]uint64)(unsafe.Pointer(&r))
	for _, p := range c.in {
		switch from := unsafe.Add(in[p.value], p.offset); p.size {
		case 8:
			all[p.register] = *(*uint64)(from)
		case 4:
			all[p.register] = uint64(*(*uint32)(from))
		case 2:
			all[p.register] = uint64(*(*uint16)(from))
		default:
			all[p.register] = uint64(*(*uint8)(from))
		}
	}
	i, f := &r.ints, &r.floats
	i[0], i[1], i[2], i[3], i[4], i[5], i[6], i[7], i[8], f[0], f[1] = (*(*allRegistersFunc)(unsafe.Pointer(&fn)))(
		i[0], i[1], i[2], i[3], i[4], i[5], i[6], i[7], i[8], f[0], f[1])
	for _, p := range c.out {
		switch to, word := unsafe.Add(out[p.value], p.offset), &all[p.register]; {
		case p.isPointer:
			*(*unsafe.Pointer)(to) = *(*unsafe.Pointer)(unsafe.Pointer(word))
		case p.size == 8:
			*(*uint64)(to) = *word
		case p.size == 4:
			*(*uint32)(to) = uint32(*word)
		case p.size == 2:
			*(*uint16)(to) = uint16(*word)
		default:
			*(*uint8)(to) = uint8(*word)
		}
	}
}
