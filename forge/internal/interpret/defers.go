package interpret

import (
	"reflect"
	"unsafe"
)

// defers holds the deferred calls of one call of a function. Lowered code has
// it as an unsafe.Pointer.
type defers struct {
	calls []pendingCall
	panic any // in progress, or nil
	trace *trace
}

// A pendingCall is a call whose function and arguments have been evaluated, as by defer or go.
type pendingCall struct {
	fn   any
	args []any
}

func (p *Program) invoke(c pendingCall) {
	fn := reflect.ValueOf(c.fn)
	if fn.IsNil() {
		p.nilPointer("")
	}
	args := make([]reflect.Value, len(c.args))
	for i, arg := range c.args {
		args[i] = reflect.ValueOf(arg)
	}
	fn.Call(args)
}

func addDeferred(to unsafe.Pointer, fn any, args ...any) {
	d := (*defers)(to)
	d.calls = append(d.calls, pendingCall{fn, args})
}

// try runs a function's body and then its deferred calls. It returns if no
// panic is left.
func (p *Program) try(body func(unsafe.Pointer)) {
	d := new(defers)
	defer p.unwind(d)
	body(unsafe.Pointer(d))
}

// unwind makes the last deferred call. It is itself deferred, before the body
// and before each call, so that neither a panic nor Goexit skips the rest.
func (p *Program) unwind(d *defers) {
	if r := recover(); r != nil {
		d.panic, d.trace = r, p.panics.take()
	}
	if len(d.calls) == 0 {
		if d.panic != nil {
			p.panics.resume(d.panic, d.trace)
		}
		return
	}
	call := d.calls[len(d.calls)-1]
	d.calls = d.calls[:len(d.calls)-1]
	defer p.unwind(d)
	defer p.panics.offer(d)()
	p.invoke(call)
}

// recoverLater is "defer recover()". It counts as a call by the function that
// deferred it, unless that function is panicking.
func recoverLater(own, claimed unsafe.Pointer) {
	if (*defers)(own).panic == nil {
		recoverClaimed(claimed)
	}
}

// recoverClaimed is the built-in recover. claimed is what the calling function got
// from [panics.claim].
func recoverClaimed(claimed unsafe.Pointer) (value any) {
	if d := (*defers)(claimed); d != nil {
		value, d.panic = d.panic, nil
	}
	return value
}
