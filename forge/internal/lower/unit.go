package lower

import "github.com/mentask-go/mentask/forge/internal/synth"

// Names that lowered source uses.
const (
	Package     = "lowered"
	SymbolsPath = "symbols" // the one import, which holds Unit.Symbols
)

// A Unit is a lowered plugin. It survives a round trip through JSON, and is
// good only for the binary that made it.
type Unit struct {
	File string `json:"file"`
	// Sources is one package. It has a file for each function because Yaegi
	// searches a function's whole file each time that a panic leaves it.
	Sources []string         `json:"sources"`
	Types   []synth.Spec     `json:"types"`
	Symbols []Symbol         `json:"symbols"`
	Init    string           `json:"init"` // the symbol of the package's initialiser
	Entries map[string]Entry `json:"entries"`
	Funcs   map[string]*Func `json:"funcs"` // the author's, by lowered name
}

// An Entry is a function that the agent can call.
type Entry struct {
	Func string   `json:"func"` // its symbol
	Type synth.ID `json:"type"` // its real type
}

// A Func says where a lowered function came from, to place a panic. Like every
// site, its own is "line:column".
type Func struct {
	Site  string              `json:"site"`
	Calls map[string][]string `json:"calls,omitempty"` // sites, by lowered function, symbol or one of the keys below
}

// Keys of Func.Calls.
const (
	DynamicCall = "()" // a call of a func value or an interface's method
	Comparison  = "==" // a comparison or a map key that panics on the wrong dynamic type
)

// SymbolKind says what a Symbol stands for.
type SymbolKind string

// The kinds of Symbol. Type is always the view that the source sees.
const (
	TypeSymbol    SymbolKind = "type"    // Type itself
	ConstSymbol   SymbolKind = "const"   // Value, or zero if that is empty
	GlobalSymbol  SymbolKind = "global"  // a pointer to a fresh package variable
	FuncSymbol    SymbolKind = "func"    // a pointer to the lowered function Value
	LibrarySymbol SymbolKind = "library" // the function Pkg.Value, or a pointer to that variable
	MethodSymbol  SymbolKind = "method"  // the method Value of the compiled type Real[0]
	TabSymbol     SymbolKind = "tab"     // the Tab of the interface Real[0] holding a Real[1]
	HelperSymbol  SymbolKind = "helper"  // the interpreter's helper Value, made for the types Real
)

// A Symbol is a name that the source uses and the interpreter must supply.
type Symbol struct {
	Name   string     `json:"name"`
	Kind   SymbolKind `json:"kind"`
	Type   synth.ID   `json:"type,omitempty"` // zero for a helper that keeps its own
	Pkg    string     `json:"pkg,omitempty"`
	Value  string     `json:"value,omitempty"`
	Member string     `json:"member,omitempty"` // the method or field, for a helper that finds one
	Real   []synth.ID `json:"real,omitempty"`
}
