package synth

import (
	"reflect"
	"strconv"
)

// view makes a view. Its name is unique because Yaegi tells types apart by name.
func (b *builder) view(id ID, spec *Spec) reflect.Type {
	of := b.build(spec.Of)
	like := of
	if spec.Kind == InterfaceView {
		like = reflect.TypeFor[Words]()
	}
	h := newShell(like, "view.T"+strconv.Itoa(int(id)), "view", 0, 0)
	h.flags |= flagNamed
	switch spec.Kind {
	case InterfaceView:
		h.equal = headerOf(of).equal
		h.flags = flagNamed | flagUncommon // two words can differ and still be equal
	case MapView:
		b.unfinished = append(b.unfinished, func() {
			h.copyParts(of)
			m := as[mapType](h)
			m.key, m.elem = headerOf(b.build(spec.Key)), headerOf(b.build(spec.Elem))
		})
	default:
		b.unfinished = append(b.unfinished, func() { as[structType](h).fields = b.viewFields(of, spec.Fields) })
	}
	return h.reflect()
}

func (b *builder) viewFields(of reflect.Type, shown []Field) []structField {
	fields := pin(make([]structField, of.NumField()))
	copy(fields, as[structType](headerOf(of)).fields)
	hidden := name{text: "hidden"}.encode()
	for i := range fields {
		fields[i].name = hidden
	}
	for _, f := range shown {
		i := f.Index
		// Another release of Go may have moved a library's unexported fields.
		if i >= len(fields) || of.Field(i).Name != f.Name {
			moved, ok := of.FieldByName(f.Name)
			if !ok {
				panic(of.String() + " has no field " + f.Name)
			}
			i = moved.Index[0]
		}
		fields[i].name, fields[i].typ = name{text: "F" + strconv.Itoa(f.Index)}.encode(), headerOf(b.build(f.Type))
	}
	return fields
}
