package synth

import (
	"reflect"
	"runtime"
	"unsafe"
)

// Words is an interface value taken apart. Tab is zero if it is nil, and
// otherwise stands for the pair of its static and dynamic types.
type Words struct {
	Tab  uintptr
	Data unsafe.Pointer
}

// WordsOf takes x apart.
func WordsOf(x any) Words { return *(*Words)(unsafe.Pointer(&x)) }

// Any puts together again the words of an empty interface.
func (w Words) Any() any { return *(*any)(unsafe.Pointer(&w)) }

// tab reads Tab as the pointer that it is. What it points to is never freed.
func (w *Words) tab() unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&w.Tab)) }

// Method returns method i of a non-nil value of a non-empty interface, as the
// word of a func whose first parameter takes Data.
func (w Words) Method(i int) unsafe.Pointer {
	// A func is the address of a code address, and an itab is a row of those.
	return unsafe.Add(w.tab(), unsafe.Offsetof(itab{}.code)+uintptr(i)*unsafe.Sizeof(w.Tab))
}

// Dynamic returns the dynamic type of w, a value of the interface type static,
// or nil if w is nil.
func (w Words) Dynamic(static reflect.Type) reflect.Type {
	switch {
	case w.Tab == 0:
		return nil
	case static.NumMethod() == 0:
		return (*header)(w.tab()).reflect()
	}
	return (*itab)(w.tab()).typ.reflect()
}

// Tab returns the Tab of an interface of type static that holds a dynamic, or
// zero if it cannot hold one.
func Tab(static, dynamic reflect.Type) uintptr {
	if static.NumMethod() == 0 {
		return uintptr(unsafe.Pointer(headerOf(dynamic)))
	}
	return uintptr(unsafe.Pointer(getitab(headerOf(static), headerOf(dynamic), true)))
}

// IsDirect reports whether Data holds a value of type t itself, and not its address.
func IsDirect(t reflect.Type) bool { return headerOf(t).flags&flagDirect != 0 }

// Retype returns x as a value of type t, which must be laid out alike. For a
// func that holds for each parameter and result.
func Retype(x any, t reflect.Type) reflect.Value {
	return reflect.ValueOf(Words{uintptr(unsafe.Pointer(headerOf(t))), WordsOf(x).Data}.Any())
}

// AssertionError returns what Go panics with when w, a value of the interface
// type static, is asserted to a type that it does not have.
func AssertionError(w Words, static, asserted reflect.Type) error {
	e := &assertionError{static: headerOf(static), asserted: headerOf(asserted)}
	dynamic := w.Dynamic(static)
	if dynamic != nil {
		e.dynamic = headerOf(dynamic)
	}
	if asserted.Kind() == reflect.Interface {
		e.static = nil
		for i := asserted.NumMethod() - 1; i >= 0 && dynamic != nil; i-- {
			want := asserted.Method(i)
			if _, ok := dynamic.MethodByName(want.Name); !ok || e.missing == "" {
				e.missing = want.Name
			}
		}
	}
	return (*runtime.TypeAssertionError)(unsafe.Pointer(e))
}
