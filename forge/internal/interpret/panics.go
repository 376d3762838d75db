package interpret

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/mentask-go/mentask/forge/internal/lower"
)

// panics records where each goroutine's current panic came from. The panic's value is
// not wrapped, since library code may recover and inspect it.
type panics struct {
	program *Program
	mu      sync.Mutex
	traces  map[uintptr]*trace  // by goroutine
	offers  map[uintptr]*defers // likewise; see lower's defer.go
	offered atomic.Int64        // len(offers), to avoid the lock when nothing panics
}

// A trace is what is known of where a panic began.
type trace struct {
	sites    []string // more than one if it could have been any of them
	callee   string   // the lowered function that the panic last left
	compiled []string // the compiled functions that it began in
}

// goroutine identifies the running goroutine. It is in assembly because runtime.Stack
// walks the whole stack, and this is called for each frame that a panic leaves.
func goroutine() uintptr

// raise is the built-in panic, at a site that is "" outside the author's code.
func (ps *panics) raise(site string, value any) {
	t := &trace{}
	if site != "" {
		t.sites = []string{site}
	}
	ps.resume(value, t)
}

// rethrow resumes a panic that was recovered from a step, at site unless it has a site
// already. A nil value means a Goexit, which continues by itself.
func (ps *panics) rethrow(site string, value any) {
	if value == nil {
		return
	}
	if t := ps.take(); t.sites != nil && len(panickingFunctions()) == 0 {
		ps.resume(value, t)
	}
	ps.raise(site, value)
}

func (ps *panics) resume(value any, t *trace) {
	ps.put(t)
	panic(value)
}

func (ps *panics) put(t *trace) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if ps.traces == nil {
		ps.traces = map[uintptr]*trace{}
	}
	ps.traces[goroutine()] = t
}

// take returns and forgets the trace of this goroutine's panic.
func (ps *panics) take() *trace {
	id := goroutine()
	ps.mu.Lock()
	defer ps.mu.Unlock()
	t := ps.traces[id]
	delete(ps.traces, id)
	if t == nil {
		t = &trace{}
	}
	return t
}

// Write is Yaegi's standard error. As a panic leaves a function, Yaegi writes
// "1:2: panic: lowered.F3(...)" to it, on the stack that is panicking.
func (ps *panics) Write(line []byte) (int, error) {
	_, name, _ := strings.Cut(string(line), lower.Package+".")
	name = name[:max(0, strings.IndexAny(name, ".("))]
	t := ps.take()
	if compiled := panickingFunctions(); len(compiled) > 0 {
		t = &trace{compiled: compiled}
	}
	if fn := ps.program.unit.Funcs[name]; fn != nil && t.sites == nil {
		t.sites = ps.sitesIn(fn, t)
	}
	t.callee = name
	ps.put(t)
	return len(line), nil
}

// panickingFunctions returns the compiled functions between the latest panic
// and the interpreter: none if the panic is one that is being resumed.
func panickingFunctions() []string {
	var callers [64]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers[:])])
	var names []string
	for panicking := false; ; {
		frame, more := frames.Next()
		switch name := frame.Function; {
		case !panicking:
			panicking = name == "runtime.gopanic"
		case strings.Contains(name, "yaegi/interp."):
			return names
		case strings.HasSuffix(name, "(*panics).resume"):
			return nil
		default:
			names = append(names, name)
		}
		if !more {
			return names
		}
	}
}

// sitesIn returns the calls in fn that the panic can have come out of.
func (ps *panics) sitesIn(fn *lower.Func, t *trace) []string {
	if sites := fn.Calls[t.callee]; sites != nil && t.callee != "" {
		return sites
	}
	for _, name := range slices.Backward(t.compiled) {
		for symbol, sites := range fn.Calls {
			if v := ps.program.symbols[symbol]; v.Kind() == reflect.Func && runtime.FuncForPC(v.Pointer()).Name() == name {
				return sites
			}
		}
	}
	kind := lower.Comparison
	if t.callee != "" || slices.Contains(t.compiled, "reflect.Value.Call") {
		kind = lower.DynamicCall
	}
	if sites := fn.Calls[kind]; sites != nil {
		return sites
	}
	return []string{fn.Site}
}

// report describes a panic that this goroutine has just recovered.
func (ps *panics) report(value any) *PanicError {
	sites := slices.CompactFunc(slices.Clone(ps.take().sites), func(a, b string) bool {
		line, _, _ := strings.Cut(a, ":")
		return strings.HasPrefix(b, line+":")
	})
	e := &PanicError{Where: ps.program.unit.File, Value: fmt.Sprint(value)}
	if len(sites) > 0 {
		e.Where += ":" + sites[0]
	}
	if len(sites) > 1 {
		e.Value += " (or at " + strings.Join(sites[1:min(len(sites), 6)], ", ") + ")"
	}
	return e
}

// offer lets the deferred call that is about to be made recover d's panic, and
// no other. It returns the function that ends the offer.
func (ps *panics) offer(d *defers) func() {
	if d.panic == nil {
		ps.claim()
		return func() {}
	}
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if ps.offers == nil {
		ps.offers = map[uintptr]*defers{}
	}
	ps.offers[goroutine()] = d
	ps.offered.Store(int64(len(ps.offers)))
	return func() { ps.claim() }
}

// claim takes this goroutine's offer, if it has one.
func (ps *panics) claim() unsafe.Pointer {
	if ps.offered.Load() == 0 {
		return nil
	}
	id := goroutine()
	ps.mu.Lock()
	defer ps.mu.Unlock()
	d := ps.offers[id]
	delete(ps.offers, id)
	ps.offered.Store(int64(len(ps.offers)))
	return unsafe.Pointer(d)
}
