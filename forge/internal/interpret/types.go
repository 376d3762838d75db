package interpret

import (
	"go/token"
	"reflect"
	"sync"

	"github.com/mentask-go/mentask/forge/internal/lower"
	"github.com/mentask-go/mentask/forge/internal/stdlib"
	"github.com/mentask-go/mentask/forge/internal/synth"
)

// idleTypes holds type sets of the latest unit that no program is using. Types are
// never freed, so a worker must not make new ones for each call.
var idleTypes struct {
	sync.Mutex
	unit *lower.Unit
	sets []*synth.Set
}

func takeTypes(u *lower.Unit) (*synth.Set, error) {
	idleTypes.Lock()
	if n := len(idleTypes.sets); idleTypes.unit == u && n > 0 {
		set := idleTypes.sets[n-1]
		idleTypes.sets = idleTypes.sets[:n-1]
		idleTypes.Unlock()
		return set, nil
	}
	idleTypes.Unlock()
	finder := &typeFinder{unit: u}
	return synth.Build(u.Types, finder.find)
}

func returnTypes(u *lower.Unit, set *synth.Set) {
	idleTypes.Lock()
	defer idleTypes.Unlock()
	if idleTypes.unit != u {
		for _, old := range idleTypes.sets {
			old.Release()
		}
		idleTypes.unit, idleTypes.sets = u, nil
	}
	idleTypes.sets = append(idleTypes.sets, set)
}

// A typeFinder finds compiled types. One that has no symbol, such as the type
// of binary.BigEndian, can only have come from a symbol that the unit uses, so
// it searches outwards from those.
type typeFinder struct {
	unit    *lower.Unit
	seen    map[reflect.Type]bool
	named   map[[2]string]reflect.Type
	waiting []reflect.Type
}

func (f *typeFinder) find(pkg, name string) reflect.Type {
	if symbol := stdlib.Lookup(pkg, name); symbol != nil {
		return reflect.TypeOf(symbol).Elem()
	}
	if f.seen == nil {
		f.start()
	}
	key := [2]string{pkg, name}
	for f.named[key] == nil && len(f.waiting) > 0 {
		t := f.waiting[0]
		f.waiting = f.waiting[1:]
		f.visitParts(t)
	}
	return f.named[key]
}

func (f *typeFinder) start() {
	f.seen, f.named = map[reflect.Type]bool{}, map[[2]string]reflect.Type{}
	for _, s := range f.unit.Symbols {
		if s.Kind == lower.LibrarySymbol {
			f.visit(reflect.TypeOf(stdlib.Lookup(s.Pkg, s.Value)))
		}
	}
	for _, spec := range f.unit.Types {
		if spec.Kind == synth.Native && token.IsExported(spec.Name) {
			f.visit(reflect.TypeOf(stdlib.Lookup(spec.Pkg, spec.Name)))
		}
	}
}

func (f *typeFinder) visit(t reflect.Type) {
	if t != nil && !f.seen[t] {
		f.seen[t] = true
		f.named[[2]string{t.PkgPath(), t.Name()}] = t
		f.waiting = append(f.waiting, t)
	}
}

func (f *typeFinder) visitParts(t reflect.Type) {
	switch t.Kind() {
	case reflect.Map:
		f.visit(t.Key())
		f.visit(t.Elem())
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Chan:
		f.visit(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			f.visit(field.Type)
		}
	case reflect.Func:
		for in := range t.Ins() {
			f.visit(in)
		}
		for out := range t.Outs() {
			f.visit(out)
		}
	}
	if t.PkgPath() != "" {
		f.visit(reflect.PointerTo(t))
	}
	for m := range t.Methods() {
		f.visit(m.Type)
	}
}
