package synth

import (
	"cmp"
	"reflect"
	"slices"
	"sync"
	"unsafe"
)

// A method table holds bare code addresses, but an interpreted method is a
// closure. Stub i, in assembly, jumps to the closure in targets[i] with the
// arguments untouched. Stub 0 does not exist.
const stubCount = 1 << 14

var targets [stubCount + 1]unsafe.Pointer

// stubs is the table of stubs, and dispatch their common tail. Neither can be
// called from Go.
func stubs()    //nolint:unused // the assembly uses it
func dispatch() //nolint:unused // likewise

// stubAddress returns the address of stub i.
func stubAddress(i int) unsafe.Pointer

var pool struct {
	sync.Mutex
	used int
	free []int
}

func takeStub() int {
	pool.Lock()
	defer pool.Unlock()
	if n := len(pool.free); n > 0 {
		i := pool.free[n-1]
		pool.free = pool.free[:n-1]
		return i
	}
	if pool.used == stubCount {
		panic("too many methods")
	}
	pool.used++
	return pool.used
}

// Release gives back the set's stubs. No value of its types may be used again.
func (s *Set) Release() {
	pool.Lock()
	defer pool.Unlock()
	for _, i := range s.stubs {
		targets[i] = nil
		pool.free = append(pool.free, i)
	}
	s.stubs = nil
}

// Bind gives the methods their code. For each Method.Func, code returns a
// function that takes the receiver and then the method's parameters.
func (s *Set) Bind(code func(name string) reflect.Value) {
	for name, i := range s.stubs {
		fn := code(name).Interface()
		targets[i] = WordsOf(fn).Data
	}
}

func (b *builder) stub(name string) offset {
	if b.stubs[name] == 0 {
		b.stubs[name] = takeStub()
	}
	return addReflectOff(stubAddress(b.stubs[name]))
}

func (b *builder) addMethods(h, ptr *header, spec *Spec) {
	byPointer := map[name]string{}
	for _, m := range spec.PtrMethods {
		byPointer[name{text: m.Name, pkg: m.Pkg}] = m.Func
	}
	fill := func(h *header, methods []Method) {
		u := h.uncommon()
		table := unsafe.Slice((*method)(unsafe.Add(unsafe.Pointer(u), u.methodsAt)), len(methods))
		for i, m := range sorted(methods) {
			n := name{text: m.Name, pkg: m.Pkg}
			viaInterface := m.Func
			if h.flags&flagDirect == 0 {
				viaInterface = byPointer[n]
			}
			table[i] = method{n.offset(), headerOf(b.build(m.Type)).offset(), b.stub(viaInterface), b.stub(m.Func)}
			u.count++
			if m.Pkg == "" {
				u.exported++
			}
		}
	}
	if len(spec.Methods) > 0 {
		fill(h, spec.Methods)
	}
	if ptr != nil {
		fill(ptr, spec.PtrMethods)
	}
}

// sorted puts methods in the order that the runtime matches them in: the
// exported ones first, then by name.
func sorted(methods []Method) []Method {
	return slices.SortedFunc(slices.Values(methods), func(a, b Method) int {
		return cmp.Or(cmp.Compare(min(len(a.Pkg), 1), min(len(b.Pkg), 1)), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Pkg, b.Pkg))
	})
}
