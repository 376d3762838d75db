package synth

import (
	"encoding/binary"
	"fmt"
	"go/token"
	"reflect"
	"runtime"
	"sync"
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
	mapType struct {
		header
		key, elem, group *header
		hasher           unsafe.Pointer
		sizes            [3]uintptr
		mapFlags         uint32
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
		return unsafe.Sizeof(mapType{})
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

func (h *header) uncommon() *uncommon {
	return (*uncommon)(unsafe.Add(unsafe.Pointer(h), kindSize(reflect.Kind(h.kind))))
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

func (n name) encode() *byte {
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
	return &pin(data)[0]
}

func (n name) offset() offset { return addReflectOff(unsafe.Pointer(n.encode())) }

// Types of each kind with one method, to compare the layouts above with.
type (
	probeStruct struct{ _, _ *int }
	probeMap    map[string]bool
	probeArray  [3]int
	probeChan   chan int
	probeSlice  []int
	probeFunc   func(int)
)

func (probeStruct) Probe() {}
func (probeMap) Probe()    {}
func (probeArray) Probe()  {}
func (probeChan) Probe()   {}
func (probeSlice) Probe()  {}
func (probeFunc) Probe()   {}

// checkLayout fails if this binary was built by a Go whose descriptors differ.
var checkLayout = sync.OnceValue(func() error {
	ok := true
	for _, probe := range []any{probeStruct{}, &probeStruct{}, probeMap{}, probeArray{}, probeChan(nil), probeSlice{}, probeFunc(nil)} {
		t := reflect.TypeOf(probe)
		h := headerOf(t)
		ok = ok && h.size == t.Size() && reflect.Kind(h.kind) == t.Kind() && h.flags&flagUncommon != 0 &&
			(h.flags&flagNamed != 0) == (t.Name() != "") &&
			(h.flags&flagDirect != 0) == (h.size == unsafe.Sizeof(h)) &&
			h.uncommon().count == 1 && h.uncommon().exported == 1
	}
	ok = ok && len(as[structType](headerOf(reflect.TypeFor[probeStruct]())).fields) == 2 &&
		as[mapType](headerOf(reflect.TypeFor[probeMap]())).elem == headerOf(reflect.TypeFor[bool]()) &&
		len(as[interfaceType](headerOf(reflect.TypeFor[error]())).methods) == 1
	if !ok {
		return fmt.Errorf("the interpreter does not know the type layout of %s; build mentask with Go 1.26", runtime.Version())
	}
	return nil
})
