package synth

import (
	"bytes"
	"fmt"
	"reflect"
	"runtime"
	"sync"
	"unsafe"
)

// A LayoutError reports that the Go which built this binary lays out its types
// differently from what abi.go says.
type LayoutError struct{ Part string }

func (e *LayoutError) Error() string {
	return fmt.Sprintf("this mentask was built with %s, whose type layout (%s) the interpreter does not know", runtime.Version(), e.Part)
}

// Compiled types of each kind, to compare abi.go with.
type (
	probeInt    int32
	probeMap    map[string]bool
	probeArray  [3]int16
	probeChan   <-chan int
	probeSlice  []int
	probeFunc   func(int, ...string) bool
	probeStruct struct {
		probeInt
		Tagged *int `probe:"tag"`
	}
	probeInterface interface{ Probe() }
)

func (probeInt) Probe()   {}
func (probeMap) Probe()   {}
func (probeArray) Probe() {}
func (probeChan) Probe()  {}
func (probeSlice) Probe() {}
func (probeFunc) Probe()  {}

func probes() []reflect.Type {
	return []reflect.Type{
		reflect.TypeFor[probeInt](), reflect.TypeFor[probeMap](), reflect.TypeFor[probeArray](), reflect.TypeFor[probeChan](),
		reflect.TypeFor[probeSlice](), reflect.TypeFor[probeFunc](), reflect.TypeFor[probeStruct](), reflect.TypeFor[*probeStruct](),
		reflect.TypeFor[probeInterface](),
	}
}

// checkLayout first compares abi.go with compiled descriptors, which only reads
// memory. If they agree, it makes some types and has the runtime use them.
var checkLayout = sync.OnceValue(func() error {
	for _, t := range probes() {
		if !matchesProbe(headerOf(t), t) {
			return &LayoutError{t.Kind().String() + " descriptor"}
		}
	}
	if part := selfTest(); part != "" {
		return &LayoutError{part}
	}
	return nil
})

// mapSize is the size of a map's descriptor. What follows its key and element
// changes between releases of Go, and is only ever copied from a descriptor of
// the runtime's, so its size is all that needs to be known.
var mapSize = sync.OnceValue(func() uintptr { return measureMap(headerOf(reflect.TypeFor[probeMap]())) })

// measureMap looks for the uncommon part of probeMap's descriptor, h. It returns
// zero if there is none nearby.
func measureMap(h *header) uintptr {
	const word, farthest = unsafe.Sizeof(h), 32 * unsafe.Sizeof(h)
	want := *headerOf(reflect.TypeFor[probeInt]()).uncommonAt(unsafe.Sizeof(header{}))
	for size := unsafe.Sizeof(mapType{}); size <= farthest; size += word {
		if *h.uncommonAt(size) == want {
			return size
		}
	}
	return 0
}

// matchesProbe reports whether h, read as abi.go says, is the descriptor of the probe t.
func matchesProbe(h *header, t reflect.Type) bool {
	flag := func(bit uint8) bool { return h.flags&bit != 0 }
	if h.size != t.Size() || reflect.Kind(h.kind) != t.Kind() || int(h.align[0]) != t.Align() || (h.equal != nil) != t.Comparable() ||
		!flag(flagUncommon) || flag(flagNamed) != (t.Name() != "") || flag(flagDirect) != (h.size == unsafe.Sizeof(h)) {
		return false
	}
	methods := uint16(1)
	if t.Kind() == reflect.Interface {
		methods = 0 // they are in the part for its kind
	}
	u, pkg := h.uncommon(), headerOf(reflect.TypeFor[probeInt]()).uncommon().pkg
	return u.pkg == pkg && u.count == methods && u.exported == methods && partsMatch(h, t)
}

func partsMatch(h *header, t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice:
		return as[elemType](h).elem == headerOf(t.Elem())
	case reflect.Array:
		return as[arrayType](h).elem == headerOf(t.Elem()) && int(as[arrayType](h).len) == t.Len()
	case reflect.Chan:
		return as[chanType](h).elem == headerOf(t.Elem()) && as[chanType](h).dir == int(t.ChanDir())
	case reflect.Map:
		return as[mapType](h).key == headerOf(t.Key()) && as[mapType](h).elem == headerOf(t.Elem())
	case reflect.Func:
		return int(as[funcType](h).in) == t.NumIn() && h.params(1)[0] == headerOf(t.In(0))
	case reflect.Interface:
		return len(as[interfaceType](h).methods) == t.NumMethod()
	case reflect.Struct:
		return fieldsMatch(as[structType](h).fields, t)
	}
	return true
}

func fieldsMatch(fields []structField, t reflect.Type) bool {
	if len(fields) != t.NumField() {
		return false
	}
	for i, got := range fields {
		f := t.Field(i)
		want := name{text: f.Name, tag: string(f.Tag), embedded: f.Anonymous}.bytes()
		if got.typ != headerOf(f.Type) || got.offset != f.Offset || !bytes.Equal(unsafe.Slice(got.name, len(want)), want) {
			return false
		}
	}
	return true
}

// selfTest makes the types below and uses them. It names the first use that fails, or returns "".
//
//	type table map[string]string
//	func (table) Get(key string) string
//	type getter interface{ Get(string) string }
func selfTest() (part string) {
	defer func() { _ = recover() }() // part names the use that panicked
	const text, plainMap, method, table, plainInterface, getter, view ID = 0, 1, 2, 3, 4, 5, 6
	get := []Method{{Name: "Get", Type: method, Func: "get"}}
	part = "new types"
	set, err := buildSet([]Spec{
		text:           {Kind: Basic, Name: "string"},
		plainMap:       {Kind: Map, Key: text, Elem: text},
		method:         {Kind: Func, In: []ID{text}, Out: []ID{text}},
		table:          {Kind: Named, Pkg: "p", Text: "p.table", Elem: plainMap, Methods: get},
		plainInterface: {Kind: Interface, Text: "interface { Get(string) string }", Methods: get},
		getter:         {Kind: Named, Pkg: "p", Text: "p.getter", Elem: plainInterface},
		view:           {Kind: MapView, Of: table, Key: text, Elem: text},
	}, nil)
	if err != nil {
		return part
	}
	defer set.Release()
	set.Bind(func(string) reflect.Value {
		return reflect.ValueOf(func(m map[string]string, key string) string { return m[key] })
	})

	part = "names"
	made := set.Type(table)
	if made.String() != "p.table" || made.PkgPath() != "p" || made.Method(0).Name != "Get" {
		return part
	}
	part = "maps"
	m, key := reflect.MakeMap(set.Type(view)), ""
	for range 20 { // enough to make it grow
		key += "k"
		m.SetMapIndex(reflect.ValueOf(key), reflect.ValueOf(key+"v"))
	}
	value := Retype(m.Interface(), made)
	if value.MapIndex(reflect.ValueOf(key)).String() != key+"v" {
		return part
	}
	part = "method tables"
	w := Words{Tab(set.Type(getter), made), value.UnsafePointer()}
	if w.Dynamic(set.Type(getter)) != made {
		return part
	}
	code := w.Method(0)
	if (*(*func(unsafe.Pointer, string) string)(unsafe.Pointer(&code)))(w.Data, key) != key+"v" {
		return part
	}
	part = "calls"
	last := func(_, _ []byte, _ bool, s string, x float64) (float64, string) { return -x, s }
	var none []byte
	x, got := 1.5, ""
	NewCaller(reflect.TypeOf(last)).Call(WordsOf(last).Data,
		&Addresses{unsafe.Pointer(&none), unsafe.Pointer(&none), unsafe.Pointer(new(true)), unsafe.Pointer(&key), unsafe.Pointer(&x)},
		&Addresses{unsafe.Pointer(&x), unsafe.Pointer(&got)})
	if x != -1.5 || got != key {
		return part
	}
	part = "failed assertions"
	if reflect.TypeFor[runtime.TypeAssertionError]().Size() != unsafe.Sizeof(assertionError{}) {
		return part
	}
	return ""
}
