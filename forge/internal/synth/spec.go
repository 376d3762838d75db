// Package synth makes Go types at run time that compiled code cannot tell from
// compiled ones: they have names, unexported and embedded fields, and methods.
// That is what lets fmt, encoding/json, errors, templates and reflect treat a
// plugin's values exactly as they would after a real build.
//
// Package reflect can make no such type, so this one writes the runtime's type
// descriptors itself. All that it assumes of their layout is in abi.go, and
// layout.go checks that against the running binary before the first type is made.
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
	Kind       Kind     `json:"kind"`
	Pkg        string   `json:"pkg,omitempty"`
	Name       string   `json:"name,omitempty"`
	Text       string   `json:"text,omitempty"` // as %T prints it
	Of         ID       `json:"of,omitempty"`
	Key        ID       `json:"key,omitempty"`
	Elem       ID       `json:"elem,omitempty"`
	Len        int      `json:"len,omitempty"`
	Dir        int      `json:"dir,omitempty"` // a reflect.ChanDir
	In         []ID     `json:"in,omitempty"`
	Out        []ID     `json:"out,omitempty"`
	Variadic   bool     `json:"variadic,omitempty"`
	Instance   string   `json:"instance,omitempty"` // if set, a compiled type of this name in Pkg is preferred
	Fields     []Field  `json:"fields,omitempty"`
	Methods    []Method `json:"methods,omitempty"`
	PtrMethods []Method `json:"ptr_methods,omitempty"`
}

// A Field is a field of a struct.
type Field struct {
	Name     string `json:"name"`
	Index    int    `json:"index,omitempty"`
	Type     ID     `json:"type"`
	Tag      string `json:"tag,omitempty"`
	Embedded bool   `json:"embedded,omitempty"`
}

// A Method is a method of an interface, or of a concrete type.
type Method struct {
	Name string `json:"name"`
	Pkg  string `json:"pkg,omitempty"`  // of an unexported method
	Type ID     `json:"type"`           // its signature, less the receiver
	Func string `json:"func,omitempty"` // what Set.Bind calls its code
}
