package interpret

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/mentask-go/mentask/forge/internal/synth"
)

// box returns a function that puts a value of type dynamic in the interface type
// static. The value arrives as a view inside an any, so only its type word has to
// change.
func box(static, dynamic reflect.Type) func(any) synth.Words {
	tab := synth.Tab(static, dynamic)
	if tab == 0 {
		panic(fmt.Sprintf("%s does not implement %s", dynamic, static))
	}
	return func(view any) synth.Words { return synth.Words{Tab: tab, Data: synth.WordsOf(view).Data} }
}

// rebox returns the conversion between two interfaces, which gives nil if it fails.
func rebox(from, to reflect.Type) func(synth.Words) synth.Words {
	return func(w synth.Words) synth.Words {
		if dynamic := w.Dynamic(from); dynamic != nil {
			if tab := synth.Tab(to, dynamic); tab != 0 {
				return synth.Words{Tab: tab, Data: w.Data}
			}
		}
		return synth.Words{}
	}
}

// unbox returns a function that gives the address of the t in an interface.
func unbox(t reflect.Type) func(synth.Words) unsafe.Pointer {
	if synth.IsDirect(t) {
		return func(w synth.Words) unsafe.Pointer { return unsafe.Pointer(new(w.Data)) }
	}
	return func(w synth.Words) unsafe.Pointer { return w.Data }
}

// pack returns a function that turns views of the given types into the
// arguments of a ...any.
func pack(types []reflect.Type) func(...any) []any {
	convert := make([]func(any) synth.Words, len(types))
	for i, t := range types {
		if t.Kind() != reflect.Interface {
			convert[i] = box(reflect.TypeFor[any](), t)
			continue
		}
		toAny := rebox(t, reflect.TypeFor[any]())
		convert[i] = func(view any) synth.Words { return toAny(*(*synth.Words)(synth.WordsOf(view).Data)) }
	}
	return func(views ...any) []any {
		for i, view := range views {
			views[i] = convert[i](view).Any()
		}
		return views
	}
}

// methodFinder returns a function that gives the code of an interface's method.
func (p *Program) methodFinder(iface reflect.Type, name string) func(string, synth.Words) unsafe.Pointer {
	m, ok := iface.MethodByName(name)
	if !ok {
		panic(fmt.Sprintf("%s has no method %s", iface, name))
	}
	return func(site string, w synth.Words) unsafe.Pointer {
		if w.Tab == 0 {
			p.nilPointer(site)
		}
		return w.Method(m.Index)
	}
}

func (p *Program) badAssertion(static, asserted reflect.Type) func(string, synth.Words) {
	return func(site string, w synth.Words) { p.panics.raise(site, synth.AssertionError(w, static, asserted)) }
}

// checkKey returns a function that looks a key up in an empty map of type m, and so
// panics if the key cannot be hashed.
func (p *Program) checkKey(m reflect.Type) func(string, any) {
	return func(site string, view any) {
		p.runAt(site, func() { reflect.Zero(m).MapIndex(copyAs(reflect.ValueOf(view), m.Key())) })
	}
}

// copyAs returns an addressable copy of v with the type t, which is laid out alike.
func copyAs(v reflect.Value, t reflect.Type) reflect.Value {
	copied := reflect.New(v.Type())
	copied.Elem().Set(v)
	return reflect.NewAt(t, copied.UnsafePointer()).Elem()
}

// uniqueMake is unique.Make for the type t. A handle is the address of the first
// value that was equal.
func (p *Program) uniqueMake(sig, t reflect.Type) any {
	return reflect.MakeFunc(sig, func(in []reflect.Value) []reflect.Value {
		value := copyAs(in[0], t)
		first, _ := p.handles.LoadOrStore([2]any{t, value.Interface()}, value.Addr().UnsafePointer())
		return []reflect.Value{synth.Retype(first, sig.Out(0))}
	}).Interface()
}

func uniqueValue(sig reflect.Type) any {
	return reflect.MakeFunc(sig, func(in []reflect.Value) []reflect.Value {
		return []reflect.Value{reflect.NewAt(sig.Out(0), synth.WordsOf(in[0].Interface()).Data).Elem()}
	}).Interface()
}

// toArray returns the conversion of a slice to a pointer to an array of length n.
func (p *Program) toArray(n int) func(string, any) unsafe.Pointer {
	return func(site string, slice any) unsafe.Pointer {
		v := reflect.ValueOf(slice)
		if v.Len() < n {
			p.fault(site, fmt.Sprintf("cannot convert slice with length %d to array or pointer to array with length %d", v.Len(), n))
		}
		return v.UnsafePointer()
	}
}
