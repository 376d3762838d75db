// Package synth makes Go types at run time that compiled code cannot tell from
// compiled ones: they have names, unexported and embedded fields, and methods.
// That is what lets fmt, encoding/json, errors, templates and reflect treat a
// plugin's values exactly as they would after a real build.
//
// Package reflect can make no such type, so this one writes the runtime's type
// descriptors itself. All that it assumes of their layout is in abi.go, and
// probe.go checks that against the running binary before the first type is made.
// Like reflect's, the types are never freed.
package synth

// An ID is the index of a Spec in its table.
type ID int

// Kind says which of a Spec's fields apply.
type Kind string

// The kinds of Spec.
const (
	Basic     Kind = "basic"     // Name
	Native    Kind = "native"    // Pkg, Name: compiled into this binary
	Named     Kind = "named"     // Pkg, Name, Text, Elem (the underlying type), Methods, PtrMethods
	Pointer   Kind = "pointer"   // Elem
	Slice     Kind = "slice"     // Elem
	Array     Kind = "array"     // Elem, Len
	Chan      Kind = "chan"      // Elem, Dir
	Map       Kind = "map"       // Key, Elem
	Func      Kind = "func"      // In, Out, Variadic
	Struct    Kind = "struct"    // Pkg, Text, Fields, Methods, PtrMethods
	Interface Kind = "interface" // Text, Methods

	// A view is another way to see the memory of the type Of: same layout,
	// equality and hashing, but nothing that an interpreter could get wrong.

	StructView    Kind = "struct view"    // Of, Fields: those listed are exported as F<Index>
	MapView       Kind = "map view"       // Of, Key, Elem
	InterfaceView Kind = "interface view" // Of: a struct laid out as Words
)

// A Spec describes one type.
type Spec struct {
	Kind       Kind
	Pkg        string
	Name       string
	Text       string // as %T prints it
	Of         ID
	Key        ID
	Elem       ID
	Len        int
	Dir        int // a reflect.ChanDir
	In         []ID
	Out        []ID
	Variadic   bool
	Instance   string // if set, a compiled type of this name in Pkg is preferred
	Fields     []Field
	Methods    []Method
	PtrMethods []Method
}

// A Field is a field of a struct.
type Field struct {
	Name     string
	Index    int
	Type     ID
	Tag      string
	Embedded bool
}

// A Method is a method of an interface, or of a concrete type.
type Method struct {
	Name string
	Pkg  string // of an unexported method
	Type ID     // its signature, less the receiver
	Func string // what Set.Bind calls its code
}
