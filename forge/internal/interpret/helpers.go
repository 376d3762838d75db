package interpret

import (
	"reflect"
	"sync/atomic"
	"unsafe"

	"github.com/mentask-go/mentask/forge/internal/lower"
)

// helper returns the function that lowered code knows as s.Value. If s has a
// type, t, the function need only be laid out like it.
func (p *Program) helper(s lower.Symbol, t reflect.Type, reals []reflect.Type) any {
	switch s.Value {
	case "Box":
		return box(reals[0], reals[1])
	case "Rebox":
		return rebox(reals[0], reals[1])
	case "Unbox":
		return unbox(reals[0])
	case "Pack":
		return pack(reals)
	case "Method":
		return p.methodFinder(reals[0], s.Member)
	case "Field":
		field, _ := t.In(0).Elem().FieldByName(s.Member)
		return func(base unsafe.Pointer) unsafe.Pointer { return unsafe.Add(base, field.Offset) }
	case "BadAssertion":
		return p.badAssertion(reals[0], reals[1])
	case "CheckKey":
		return p.checkKey(reals[0])
	case "UniqueMake":
		return p.uniqueMake(t, reals[0])
	case "UniqueValue":
		return uniqueValue(t)
	case "NullScan":
		return nullScan(reals[0])
	case "NullValue":
		return nullValue(t, reals[0])
	case "ToArray":
		return p.toArray(reals[0].Len())
	case "Convert":
		return converter(t.Out(0).Kind())
	}
	for _, table := range []func(string) any{p.controlHelper, p.faultHelper, coroutineHelper, builtinHelper} {
		if helper := table(s.Value); helper != nil {
			return helper
		}
	}
	panic("no helper " + s.Value)
}

func (p *Program) controlHelper(name string) any {
	switch name {
	case "Defer":
		return addDeferred
	case "Try":
		return p.try
	case "Panic":
		return p.panics.raise
	case "Claim":
		return p.panics.claim
	case "ClaimUnlessCalledBack":
		return p.panics.claimUnlessCalledBack
	case "Recover":
		return recoverClaimed
	case "RecoverLater":
		return recoverLater
	case "Go":
		return p.spawn
	case "Send":
		return p.send
	case "Close":
		return p.closeChan
	case "Select":
		return p.selectCase
	case "RangeMap":
		return rangeMap
	case "RangeString":
		return rangeString
	case "Next":
		return next
	case "Bind":
		return bindVariables
	}
	return nil
}

func builtinHelper(name string) any {
	switch name {
	case "Clear":
		return func(x any) { reflect.ValueOf(x).Clear() }
	case "Copy":
		return func(to, from any) { reflect.Copy(reflect.ValueOf(to), reflect.ValueOf(from)) }
	case "Delete":
		return func(m, key any) { reflect.ValueOf(m).SetMapIndex(reflect.ValueOf(key), reflect.Value{}) }
	case "Element":
		return func(array, index any) unsafe.Pointer {
			return reflect.Indirect(reflect.ValueOf(array)).Index(convert[int](index)).Addr().UnsafePointer()
		}
	case "Whole":
		return func(array any) []byte { // any slice is laid out like this one
			v := reflect.ValueOf(array).Elem()
			return unsafe.Slice((*byte)(v.Addr().UnsafePointer()), v.Len())
		}
	case "Print":
		return func(values ...any) { printAll(values, "", "") }
	case "Println":
		return func(values ...any) { printAll(values, " ", "\n") }
	case "AtomicLoad":
		return (*atomic.Pointer[byte]).Load
	case "AtomicStore":
		return (*atomic.Pointer[byte]).Store
	case "AtomicSwap":
		return (*atomic.Pointer[byte]).Swap
	case "AtomicCompareAndSwap":
		return (*atomic.Pointer[byte]).CompareAndSwap
	case "PrivateMethod":
		return func() {
			panic("the interpreter cannot call an unexported library method through a type that embeds it; pass the embedded value itself")
		}
	}
	return numberHelper(name)
}
