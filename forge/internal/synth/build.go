package synth

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"unsafe"
)

// A Set is the types of one table.
type Set struct {
	types []reflect.Type
	stubs map[string]int // by Method.Func
}

// Type returns the type that id describes.
func (s *Set) Type(id ID) reflect.Type { return s.types[id] }

// Build makes every type in specs. It asks native for the compiled ones. It
// returns a *LayoutError if no type can be made in this binary.
func Build(specs []Spec, native func(pkg, name string) reflect.Type) (*Set, error) {
	if err := checkLayout(); err != nil {
		return nil, err
	}
	return buildSet(specs, native)
}

func buildSet(specs []Spec, native func(pkg, name string) reflect.Type) (set *Set, err error) {
	b := &builder{
		Set:     &Set{types: make([]reflect.Type, len(specs)), stubs: map[string]int{}},
		specs:   specs,
		native:  native,
		layouts: map[ID]reflect.Type{},
	}
	// Package reflect reports a type that it cannot make by panicking.
	defer func() {
		if r := recover(); r != nil {
			b.Release()
			set, err = nil, fmt.Errorf("making types: %v", r)
		}
	}()
	for id := range specs {
		b.build(ID(id))
	}
	for len(b.unfinished) > 0 {
		finish := b.unfinished[0]
		b.unfinished = b.unfinished[1:]
		finish()
	}
	return b.Set, nil
}

// A builder breaks cycles by making a descriptor in two steps: first a shell
// with the right layout, which other types can refer to, and later, in the same
// order, its references to other types.
type builder struct {
	*Set
	specs      []Spec
	native     func(pkg, name string) reflect.Type
	layouts    map[ID]reflect.Type
	unfinished []func()
}

func (b *builder) build(id ID) reflect.Type {
	if b.types[id] == nil {
		b.types[id] = b.make(id, &b.specs[id])
	}
	return b.types[id]
}

func (b *builder) buildAll(ids []ID) []reflect.Type {
	types := make([]reflect.Type, len(ids))
	for i, id := range ids {
		types[i] = b.build(id)
	}
	return types
}

func (b *builder) make(id ID, spec *Spec) reflect.Type {
	switch spec.Kind {
	case Basic:
		return basic(spec.Name)
	case Native:
		if t := b.native(spec.Pkg, spec.Name); t != nil {
			return t
		}
		panic(fmt.Sprintf("%s.%s is not in this binary", spec.Pkg, spec.Name))
	case Pointer:
		return reflect.PointerTo(b.build(spec.Elem))
	case Slice:
		return reflect.SliceOf(b.build(spec.Elem))
	case Array:
		return reflect.ArrayOf(spec.Len, b.build(spec.Elem))
	case Chan:
		return reflect.ChanOf(reflect.ChanDir(spec.Dir), b.build(spec.Elem))
	case Map:
		return reflect.MapOf(b.build(spec.Key), b.build(spec.Elem))
	case Func:
		return reflect.FuncOf(b.buildAll(spec.In), b.buildAll(spec.Out), spec.Variadic)
	case StructView, MapView, InterfaceView:
		return b.view(id, spec)
	case Struct, Interface:
		if len(spec.Fields)+len(spec.Methods) == 0 {
			return b.layout(id) // struct{} and any must be the compiled ones
		}
		if t := b.plainStruct(spec); t != nil {
			return t
		}
	case Named:
		if spec.Instance != "" && b.native(spec.Pkg, spec.Instance) != nil {
			return b.native(spec.Pkg, spec.Instance)
		}
	}
	return b.declare(id, spec)
}

// plainStruct leaves to package reflect a struct that it can make, so that it is
// identical to any other like it. It returns nil for the rest.
func (b *builder) plainStruct(spec *Spec) reflect.Type {
	if spec.Kind != Struct || spec.Pkg != "" || slices.ContainsFunc(spec.Fields, func(f Field) bool { return f.Embedded }) {
		return nil
	}
	fields := make([]reflect.StructField, len(spec.Fields))
	for i, f := range spec.Fields {
		fields[i] = reflect.StructField{Name: f.Name, Type: b.build(f.Type), Tag: reflect.StructTag(f.Tag)}
	}
	return reflect.StructOf(fields)
}

// declare makes a named type, a struct or an interface.
func (b *builder) declare(id ID, spec *Spec) reflect.Type {
	under := id
	if spec.Kind == Named {
		under = spec.Elem
	}
	params := len(b.specs[under].In) + len(b.specs[under].Out)
	h := newShell(b.layout(id), spec.Text, spec.Pkg, params, len(spec.Methods))
	if spec.Kind == Named {
		h.flags |= flagNamed
	}
	// The pointer is made now so that package reflect never makes its own,
	// which would have no methods.
	var ptr *header
	if len(spec.PtrMethods) > 0 {
		ptr = newShell(reflect.TypeFor[*byte](), "*"+spec.Text, spec.Pkg, 0, len(spec.PtrMethods))
		as[elemType](ptr).elem = h
		h.ptrToThis = ptr.offset()
	}
	b.unfinished = append(b.unfinished, func() {
		b.finish(h, under)
		if spec.Kind != Interface {
			b.addMethods(h, ptr, spec)
		}
	})
	return h.reflect()
}

// newShell returns a descriptor with the kind and layout of like.
func newShell(like reflect.Type, text, pkg string, params, methods int) *header {
	body := kindSize(like.Kind())
	methodsAt := unsafe.Sizeof(uncommon{}) + uintptr(params)*unsafe.Sizeof(&header{})
	size := body + methodsAt + uintptr(methods)*unsafe.Sizeof(method{})
	h := (*header)(unsafe.Pointer(&pin(make([]uint64, size/8+1))[0]))
	copy(h.bytes(body), headerOf(like).bytes(body))
	h.flags = h.flags&^(flagExtraStar|flagNamed) | flagUncommon
	h.hash = rand.Uint32()
	h.text, h.ptrToThis = name{text: text}.offset(), 0
	*h.uncommon() = uncommon{pkg: name{text: pkg}.offset(), methodsAt: uint32(methodsAt)}
	return h
}

func (h *header) bytes(size uintptr) []byte { return unsafe.Slice((*byte)(unsafe.Pointer(h)), size) }

// copyParts gives h the element, key or fields of t.
func (h *header) copyParts(t reflect.Type) {
	size, from := kindSize(t.Kind()), unsafe.Sizeof(header{})
	copy(h.bytes(size)[from:], headerOf(t).bytes(size)[from:])
}

func (b *builder) finish(h *header, under ID) {
	switch spec := &b.specs[under]; spec.Kind {
	case Struct:
		s := as[structType](h)
		fields := pin(make([]structField, len(spec.Fields)))
		for i, f := range spec.Fields {
			n := name{text: f.Name, tag: f.Tag, embedded: f.Embedded}
			fields[i] = structField{n.encode(), headerOf(b.build(f.Type)), s.fields[i].offset}
		}
		s.pkg, s.fields = name{text: spec.Pkg}.encode(), fields
	case Interface:
		methods := pin(make([]interfaceMethod, len(spec.Methods)))
		for i, m := range sorted(spec.Methods) {
			methods[i] = interfaceMethod{name{text: m.Name, pkg: m.Pkg}.offset(), headerOf(b.build(m.Type)).offset()}
		}
		as[interfaceType](h).methods = methods
	case Func:
		h.copyParts(b.build(under))
		params := append(b.buildAll(spec.In), b.buildAll(spec.Out)...)
		slots := h.params(len(params))
		for i, t := range params {
			slots[i] = headerOf(t)
		}
	default:
		h.copyParts(b.build(under))
	}
}

// layout returns a type that has the size, pointers and equality of id and
// refers to no shell, so that package reflect can work those out.
func (b *builder) layout(id ID) reflect.Type {
	if b.layouts[id] == nil {
		b.layouts[id] = b.makeLayout(id, &b.specs[id])
	}
	return b.layouts[id]
}

func (b *builder) makeLayout(id ID, spec *Spec) reflect.Type {
	switch spec.Kind {
	case Named:
		return b.layout(spec.Elem)
	case StructView, MapView, InterfaceView:
		return b.layout(spec.Of)
	case Pointer:
		return reflect.TypeFor[*byte]()
	case Slice:
		return reflect.TypeFor[[]byte]()
	case Chan:
		return reflect.TypeFor[chan int]()
	case Map:
		return reflect.TypeFor[map[int]int]()
	case Func:
		return reflect.TypeFor[func()]()
	case Array:
		return reflect.ArrayOf(spec.Len, b.layout(spec.Elem))
	case Interface:
		if len(spec.Methods) == 0 {
			return reflect.TypeFor[any]()
		}
		return reflect.TypeFor[error]()
	case Struct:
		return b.structLayout(spec.Fields)
	}
	return b.build(id)
}

func (b *builder) structLayout(fields []Field) reflect.Type {
	if len(fields) == 0 {
		return reflect.TypeFor[struct{}]()
	}
	plain := make([]reflect.StructField, len(fields))
	for i, f := range fields {
		plain[i] = reflect.StructField{Name: "F" + strconv.Itoa(i), Type: b.layout(f.Type)}
	}
	return reflect.StructOf(plain)
}

func basic(name string) reflect.Type {
	for _, zero := range []any{
		0, "", false, uint8(0), 0.0, int32(0), int64(0), uint64(0), uintptr(0), int8(0), int16(0),
		uint(0), uint16(0), uint32(0), float32(0), complex64(0), complex128(0), unsafe.Pointer(nil),
	} {
		if t := reflect.TypeOf(zero); t.String() == name {
			return t
		}
	}
	if name == "error" {
		return reflect.TypeFor[error]()
	}
	panic("no basic type " + name)
}
