package interpret

import (
	"reflect"
	"unsafe"

	"github.com/mentask-go/mentask/forge/internal/lower"
	"github.com/mentask-go/mentask/forge/internal/synth"
)

// hooksPath is the import path under which Yaegi takes hooks.
const hooksPath = "github.com/traefik/yaegi/yaegi"

// variables points to an array of interfaces, each of which holds the address of one
// variable of a running lowered function.
type variables *synth.Words

func bindVariables(addresses ...any) unsafe.Pointer {
	return unsafe.Pointer(unsafe.SliceData(addresses))
}

// conversions returns Yaegi's hook for conversions. It carries out the steps,
// and those ordinary conversions for which package reflect would allocate.
func (p *Program) conversions() func(from, to reflect.Type) func(src, dest reflect.Value) {
	steps := make(map[reflect.Type]lower.Step, len(p.unit.Steps))
	for _, s := range p.unit.Steps {
		steps[p.types.Type(s.Type)] = s
	}
	return func(from, to reflect.Type) func(src, dest reflect.Value) {
		if s, ok := steps[to]; ok {
			return p.step(s)
		}
		if from.Kind() == reflect.UnsafePointer && to.Kind() == reflect.Pointer {
			return func(src, dest reflect.Value) {
				*(*unsafe.Pointer)(unsafe.Pointer(dest.UnsafeAddr())) = src.UnsafePointer()
			}
		}
		return numberConversion(reflect.Zero(from), reflect.Zero(to))
	}
}

func (p *Program) step(s lower.Step) func(src, _ reflect.Value) {
	ops := make([]func(variables), len(s.Ops))
	for i, op := range s.Ops {
		ops[i] = newOperation(op.Kind, p.operands(op.Results), p.operands(op.Args))
	}
	return func(src, _ reflect.Value) {
		done := 0
		defer func() {
			if done < len(ops) {
				p.panics.rethrow(s.Ops[done].Site, recover())
			}
		}()
		for v := variables(src.UnsafePointer()); done < len(ops); done++ {
			ops[done](v)
		}
	}
}

// An operand is a lower.Operand, resolved to a type and offsets.
type operand struct {
	typ      reflect.Type
	symbol   unsafe.Pointer // the address of its value, or nil for a variable
	variable uintptr        // the offset of its address in variables
	follow   bool           // the operand is reached through a pointer
	offset   uintptr
}

func (o *operand) address(v variables) unsafe.Pointer {
	at := o.symbol
	if at == nil {
		at = (*synth.Words)(unsafe.Add(unsafe.Pointer(v), o.variable)).Data
	}
	if o.follow {
		at = *(*unsafe.Pointer)(at)
	}
	return unsafe.Add(at, o.offset)
}

func (o *operand) int(v variables) int { return *(*int)(o.address(v)) }

// word reads a pointer, a map or a func.
func (o *operand) word(v variables) unsafe.Pointer { return *(*unsafe.Pointer)(o.address(v)) }

func (o *operand) value(v variables) reflect.Value { return reflect.NewAt(o.typ, o.address(v)).Elem() }

func (p *Program) operands(list []lower.Operand) []operand {
	all := make([]operand, len(list))
	for i, from := range list {
		o := operand{typ: p.types.Type(from.Type), variable: uintptr(from.Variable) * unsafe.Sizeof(synth.Words{})}
		if symbol := p.symbols[from.Symbol]; symbol.IsValid() {
			o.typ, o.symbol = symbol.Type(), copyAs(symbol, symbol.Type()).Addr().UnsafePointer()
		}
		if o.follow = from.Target || len(from.Fields) > 0 && o.typ.Kind() == reflect.Pointer; o.follow {
			o.typ = o.typ.Elem()
		}
		for _, name := range from.Fields {
			field, _ := o.typ.FieldByName(name)
			o.typ, o.offset = field.Type, o.offset+field.Offset
		}
		all[i] = o
	}
	return all
}
