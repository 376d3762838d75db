package synth

import (
	"encoding/binary"
	"go/token"
	"reflect"
	"unsafe"
)

// header begins every type descriptor. After it come the part for its kind,
// then an uncommon part, a func's parameters, and the methods.
type header struct {
	size, ptrBytes uintptr
	hash           uint32
	flags          uint8
	align          [2]uint8
	kind           uint8
	equal, gcData  unsafe.Pointer
	text           offset
	ptrToThis      offset
}

// An offset is the runtime's handle for a name, a type or code.
type offset int32

const (
	flagUncommon  = 1 << 0
	flagExtraStar = 1 << 1
	flagNamed     = 1 << 2
	flagDirect    = 1 << 5 // an interface holds the value itself, not its address
)

//nolint:unused // the fields are there for the layout
type (
	elemType struct { // pointers and slices
		header
		elem *header
	}
	arrayType struct {
		elemType
		slice *header
		len   uintptr
	}
	chanType struct {
		elemType
		dir int
	}
	mapType struct { // more follows: see mapSize
		header
		key, elem *header
	}
	funcType struct {
		header
		in, out uint16
	}
	structType struct {
		header
		pkg    *byte
		fields []structField
	}
	structField struct {
		name   *byte
		typ    *header
		offset uintptr
	}
	interfaceType struct {
		header
		pkg     *byte
		methods []interfaceMethod
	}
	interfaceMethod struct{ name, typ offset }
	uncommon        struct {
		pkg             offset
		count, exported uint16
		methodsAt       uint32
		_               uint32
	}
	method struct {
		name, typ offset
		// viaInterface takes an interface's data word; direct takes the receiver.
		viaInterface, direct offset
	}
	itab struct {
		inter, typ *header
		hash       uint32
		code       [1]uintptr
	}
	assertionError struct { // runtime.TypeAssertionError
		static, dynamic, asserted *header
		missing                   string
	}
)

// The runtime promises to keep both of these reachable (go.dev/issue/67401).

//go:linkname addReflectOff reflect.addReflectOff
func addReflectOff(ptr unsafe.Pointer) offset

//go:linkname getitab runtime.getitab
func getitab(inter, typ *header, canFail bool) *itab

func kindSize(kind reflect.Kind) uintptr {
	switch kind {
	case reflect.Pointer, reflect.Slice:
		return unsafe.Sizeof(elemType{})
	case reflect.Array:
		return unsafe.Sizeof(arrayType{})
	case reflect.Chan:
		return unsafe.Sizeof(chanType{})
	case reflect.Map:
		return mapSize()
	case reflect.Func:
		return unsafe.Sizeof(funcType{})
	case reflect.Struct:
		return unsafe.Sizeof(structType{})
	case reflect.Interface:
		return unsafe.Sizeof(interfaceType{})
	}
	return unsafe.Sizeof(header{})
}

func headerOf(t reflect.Type) *header { return (*header)((*Words)(unsafe.Pointer(&t)).Data) }

func (h *header) reflect() reflect.Type {
	t := reflect.TypeFor[int]()
	(*Words)(unsafe.Pointer(&t)).Data = unsafe.Pointer(h)
	return t
}

func (h *header) offset() offset { return addReflectOff(unsafe.Pointer(h)) }

func (h *header) uncommon() *uncommon { return h.uncommonAt(kindSize(reflect.Kind(h.kind))) }

func (h *header) uncommonAt(offset uintptr) *uncommon {
	return (*uncommon)(unsafe.Add(unsafe.Pointer(h), offset))
}

// params returns the first n parameters and results of a func that has an uncommon part.
func (h *header) params(n int) []*header {
	return unsafe.Slice((**header)(unsafe.Add(unsafe.Pointer(h.uncommon()), unsafe.Sizeof(uncommon{}))), n)
}

func as[T any](h *header) *T { return (*T)(unsafe.Pointer(h)) }

// pin keeps for ever what a descriptor points to: the collector does not look
// inside one.
func pin[T any](values []T) []T {
	if len(values) > 0 {
		addReflectOff(unsafe.Pointer(&values[0]))
	}
	return values
}

// name is the name of a type, a package, a field or a method.
type name struct {
	text, tag, pkg string
	embedded       bool
}

func (n name) encode() *byte { return &pin(n.bytes())[0] }

func (n name) bytes() []byte {
	data := append(binary.AppendUvarint([]byte{0}, uint64(len(n.text))), n.text...)
	if token.IsExported(n.text) {
		data[0] |= 1 << 0
	}
	if n.tag != "" {
		data[0] |= 1 << 1
		data = append(binary.AppendUvarint(data, uint64(len(n.tag))), n.tag...)
	}
	if n.pkg != "" {
		data[0] |= 1 << 2
		data = binary.NativeEndian.AppendUint32(data, uint32(name{text: n.pkg}.offset()))
	}
	if n.embedded {
		data[0] |= 1 << 3
	}
	return data
}

func (n name) offset() offset { return addReflectOff(unsafe.Pointer(n.encode())) }
