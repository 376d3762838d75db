package lower

import "github.com/mentask-go/mentask/forge/internal/synth"

// Names that lowered source uses.
const (
	Package     = "lowered"
	SymbolsPath = "symbols" // the one import, which holds Unit.Symbols
)

// A Unit is a lowered plugin.
type Unit struct {
	File string
	// Sources is one package. It has a file for each function because Yaegi
	// searches a function's whole file each time that a panic leaves it.
	Sources []string
	Types   []synth.Spec
	Symbols []Symbol
	Steps   []Step
	Init    string // the symbol of the package's initialiser
	Entries map[string]Entry
	Funcs   map[string]*Func // the author's, by lowered name
}

// An Entry is a function that the agent can call.
type Entry struct {
	Func string   // its symbol
	Type synth.ID // its real type
}

// A Func says where a lowered function came from, to give a panic its line. Like every
// site, its own is "line:column".
type Func struct {
	Site  string
	Calls map[string][]string // sites, by lowered function, symbol or one of the keys below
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
	Name   string
	Kind   SymbolKind
	Type   synth.ID // zero for a helper that keeps its own
	Pkg    string
	Value  string
	Member string // the method or field, for a helper that finds one
	Real   []synth.ID
}

// A Step is operations that the source asks for by converting, to Type, the
// addresses of its variables.
type Step struct {
	Type synth.ID
	Ops  []Op
}

// An Op is one operation of a Step. It panics as the compiled one would.
type Op struct {
	Kind    OpKind
	Site    string
	Results []Operand
	Args    []Operand
}

// OpKind says what an Op does.
type OpKind string

// The kinds of Op, with its results r and arguments a.
const (
	OpMove    OpKind = "move"    // r0 = a0, which is laid out alike
	OpNotNil  OpKind = "not nil" // panics if the pointer or func a0 is nil
	OpNew     OpKind = "new"     // r0 = new(T)
	OpBox     OpKind = "box"     // r0 = a1, in an interface whose Tab is a0
	OpLen     OpKind = "len"     // r0 = len(a0), of a slice or a string
	OpElement OpKind = "element" // r0 = &a0[a1], or of a string r0 = a0[a1]
	OpSlice   OpKind = "slice"   // r0 = a0[a1:], a0[a1:a2] or a0[a1:a2:a3]
	OpAppend  OpKind = "append"  // r0 = append(a0, a1, …)
	OpLookup  OpKind = "lookup"  // r0, r1 = a0[a1]
	OpUpdate  OpKind = "update"  // a0[a1] = a2
	OpCall    OpKind = "call"    // r0, … = a0(a1, …)
	OpSave    OpKind = "save"    // pushes a1, … on the stack a0
	OpRestore OpKind = "restore" // pops r0, … off the stack a0
)

// An Operand is a variable or a symbol, or memory that is reached from one.
type Operand struct {
	Symbol   string
	Variable int      // its place among the addresses
	Type     synth.ID // the variable's
	Target   bool     // it is what the variable or symbol points to
	Fields   []string // it is this field of that, and so on
}
