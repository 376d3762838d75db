package interpret

import (
	"reflect"
	"runtime/debug"
	"strconv"
	"sync"
	"unsafe"

	"github.com/mentask-go/mentask/forge/internal/synth"
	"github.com/mentask-go/mentask/internal/limits"
)

// A savedFrame is the layout of the variables that one inlined call of a recursive
// function saves on a stack.
type savedFrame struct {
	synth.Layout
	size   uintptr
	spare  sync.Pool // of *frameHeader
	fields []savedField
}

type savedField struct {
	synth.Layout
	variable operand
	offset   uintptr
}

// frameHeader begins each frame on that stack.
type frameHeader struct {
	below unsafe.Pointer
	bytes uintptr    // of this frame and all below
	spare *sync.Pool // where it goes when it is popped
}

func newSavedFrame(variables []operand) *savedFrame {
	fields := []reflect.StructField{{Name: "Link", Type: reflect.TypeFor[frameHeader]()}}
	for i, o := range variables {
		fields = append(fields, reflect.StructField{Name: "F" + strconv.Itoa(i), Type: o.typ})
	}
	t := reflect.StructOf(fields)
	r := &savedFrame{Layout: synth.LayoutOf(t), size: t.Size()}
	r.spare.New = func() any {
		made := (*frameHeader)(r.New())
		made.spare = &r.spare
		return made
	}
	for i, o := range variables {
		r.fields = append(r.fields, savedField{synth.LayoutOf(o.typ), o, t.Field(i + 1).Offset})
	}
	return r
}

func (r *savedFrame) save(stack operand) func(variables) {
	return func(v variables) {
		pushed := r.spare.Get().(*frameHeader)
		top, at := (*frameHeader)(stack.word(v)), unsafe.Pointer(pushed)
		if pushed.below, pushed.bytes = unsafe.Pointer(top), r.size; top != nil {
			pushed.bytes += top.bytes
		}
		if pushed.bytes > limits.InterpretedRecursion {
			debug.SetMaxStack(1)
			panic(overflowStack(0))
		}
		for i := range r.fields {
			f := &r.fields[i]
			f.Copy(unsafe.Add(at, f.offset), f.variable.address(v))
		}
		*(*unsafe.Pointer)(stack.address(v)) = at
	}
}

func (r *savedFrame) restore(stack operand) func(variables) {
	return func(v variables) {
		at := stack.word(v)
		for i := range r.fields {
			f := &r.fields[i]
			f.Copy(f.variable.address(v), unsafe.Add(at, f.offset))
		}
		popped := (*frameHeader)(at)
		*(*unsafe.Pointer)(stack.address(v)) = popped.below
		popped.spare.Put(popped)
	}
}

// overflowStack ends the process as endless recursion does in a compiled program.
func overflowStack(depth int) int { return overflowStack(depth+1) + 1 } //nolint:staticcheck // it is meant not to end
