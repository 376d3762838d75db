package lower

import (
	"go/types"
	"reflect"
	"slices"
	"strconv"

	"github.com/mentask-go/mentask/forge/internal/synth"
)

// A pendingView stands for a view whose parts are being worked out. It gets an
// ID only if one of them leads back to it.
type pendingView struct{ id synth.ID }

// view returns the type that Yaegi is given for typ. Types with the same
// underlying type share one, which makes most conversions free.
func (t *typeTable) view(typ types.Type) synth.ID {
	under := types.Default(typ).Underlying()
	switch known := t.views.At(under).(type) {
	case synth.ID:
		return known
	case *pendingView:
		if known.id == 0 {
			known.id = t.add(synth.Spec{})
		}
		return known.id
	}
	var id synth.ID
	switch under := under.(type) {
	case *types.Struct:
		id = t.add(synth.Spec{Kind: synth.StructView, Of: t.real(typ)})
	case *types.Interface:
		// There are two, as the empty interface has its own layout.
		spec := synth.Spec{Kind: synth.InterfaceView, Name: "any", Of: t.real(anyType)}
		if !under.Empty() {
			spec.Name, spec.Of = "methods", t.real(errorType)
		}
		id = t.intern(spec)
	case *types.Map:
		id = t.add(synth.Spec{Kind: synth.MapView, Of: t.real(under)})
		t.views.Set(under, id)
		key, value := t.view(under.Key()), t.view(under.Elem())
		t.specs[id].Key, t.specs[id].Elem = key, value
	default:
		id = t.compositeView(typ)
	}
	t.views.Set(under, id)
	return id
}

func (t *typeTable) compositeView(typ types.Type) synth.ID {
	under, pending := types.Default(typ).Underlying(), &pendingView{}
	// Every cycle has a named type, and is cut there, so that a pointer to a
	// view is always the view of the pointer.
	// A pointer to an array must keep its star (see typeName), so a cycle through
	// one is cut at the array.
	_, named := types.Unalias(typ).(*types.Named)
	if _, reachesArray := arrayLength(under); is[*types.Array](under) || named && !reachesArray {
		t.views.Set(under, pending)
	}
	spec := composite(under, t.view)
	if id, done := t.views.At(under).(synth.ID); done {
		return id
	}
	spec.Variadic = false
	if spec.Kind == synth.Chan {
		spec.Dir = int(reflect.BothDir)
	}
	id := t.intern(spec)
	if pending.id == 0 {
		return id
	}
	t.specs[pending.id] = synth.Spec{Kind: synth.Named, Text: "view.T" + strconv.Itoa(int(pending.id)), Elem: id}
	return pending.id
}

// kind returns the kind of a view, looking through the name of a recursive one.
func (t *typeTable) kind(id synth.ID) synth.Kind {
	if spec := t.specs[id]; spec.Kind == synth.Named {
		id = spec.Elem
	}
	return t.specs[id].Kind
}

// fieldName returns what the view of the struct typ calls field i. A view shows
// only the fields that were asked for here.
func (t *typeTable) fieldName(typ types.Type, i int) string {
	id := t.view(typ)
	if !slices.ContainsFunc(t.specs[id].Fields, func(f synth.Field) bool { return f.Index == i }) {
		f := typ.Underlying().(*types.Struct).Field(i)
		shown := synth.Field{Name: f.Name(), Index: i, Type: t.view(f.Type())}
		t.specs[id].Fields = append(t.specs[id].Fields, shown)
	}
	return "F" + strconv.Itoa(i)
}
