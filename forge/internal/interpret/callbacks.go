package interpret

import (
	"runtime"
	"strings"
	"unsafe"
)

// claimUnlessCalledBack is claim for a function that library code may have called. If
// library code did call it, it is not the deferred function and must recover nothing.
// The stack is inspected only while a panic is on offer, so other calls cost nothing
// extra.
func (ps *panics) claimUnlessCalledBack() unsafe.Pointer {
	if d := ps.claim(); d != nil && !calledBack() {
		return d
	}
	return nil
}

// calledBack reports whether a library function is running between here and the
// latest deferred call. The runtime hides the frames that recover overlooks too:
// those of method values, promoted methods and reflect.MakeFunc.
func calledBack() bool {
	// The interpreter makes its own calls with Value.Call, which is two frames.
	// Any more in a row are the plugin's use of it.
	const ownReflectFrames = 2
	reflected := 0
	for name := range callers {
		switch {
		case strings.HasSuffix(name, "/interpret.(*Program).invoke"):
			return false
		case strings.HasSuffix(name, "/synth.(*Caller).Call"):
			if reflected > 0 { // a step calls without reflect, so these are the plugin's
				return true
			}
		case strings.Contains(name, "yaegi/interp."), strings.Contains(name, "forge/internal/interpret."):
			reflected = 0
		case name == "reflect.Value.call", name == "reflect.Value.Call", name == "reflect.Value.CallSlice":
			if reflected++; reflected > ownReflectFrames {
				return true
			}
		default:
			return true
		}
	}
	return true
}

// callers yields the names of the functions on the stack, innermost first. It
// reads little more of a deep stack than is asked for.
func callers(yield func(string) bool) {
	for skip, size := 1, 32; ; skip, size = skip+size, 2*size {
		pcs := make([]uintptr, size)
		n := runtime.Callers(skip, pcs)
		frames := runtime.CallersFrames(pcs[:n])
		for more := n > 0; more; {
			var frame runtime.Frame
			if frame, more = frames.Next(); !yield(frame.Function) {
				return
			}
		}
		if n < size {
			return
		}
	}
}
