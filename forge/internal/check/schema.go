package check

import (
	"encoding/json"
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/mentask-go/mentask/internal/limits"
)

// schemaBuilder describes Go types as encoding/json reads them.
type schemaBuilder struct {
	*unit
	comments map[token.Pos]string
	open     []types.Type // the types being described, to notice recursion
	nodes    int
}

func (u *unit) schemaOf(input *types.TypeName) string {
	d := &schemaBuilder{unit: u, comments: fieldComments(u.file)}
	s := d.schema(input.Type(), input.Pos())
	if s.Type != "object" {
		// Input decodes itself, but arguments are an object all the same.
		s = &jsonschema.Schema{Type: "object"}
	}
	if d.nodes > limits.PluginSchemaNodes {
		u.report(input.Pos(), "Input has more than %d parts; take the nested data as json.RawMessage", limits.PluginSchemaNodes)
	}
	data, err := json.Marshal(s)
	if err != nil {
		u.report(input.Pos(), "Input has no JSON Schema: %v", err)
	}
	return string(data)
}

func fieldComments(file *ast.File) map[token.Pos]string {
	comments := map[token.Pos]string{}
	for n := range ast.Preorder(file) {
		if f, ok := n.(*ast.Field); ok {
			for _, name := range f.Names {
				comments[name.Pos()] = strings.Join(strings.Fields(f.Doc.Text()+f.Comment.Text()), " ")
			}
		}
	}
	return comments
}

// anyValue has a description because some services reject the empty schema.
func anyValue() *jsonschema.Schema { return &jsonschema.Schema{Description: "any JSON"} }

func (d *schemaBuilder) schema(t types.Type, at token.Pos) *jsonschema.Schema {
	if d.nodes++; d.nodes > limits.PluginSchemaNodes || slices.ContainsFunc(d.open, func(o types.Type) bool { return types.Identical(o, t) }) {
		return anyValue()
	}
	d.open = append(d.open, t)
	defer func() { d.open = d.open[:len(d.open)-1] }()

	if p, ok := t.Underlying().(*types.Pointer); ok {
		return d.schema(p.Elem(), at)
	}
	switch {
	case isNamed(t, "time", "Time"):
		return &jsonschema.Schema{Type: "string", Format: "date-time"}
	case isNamed(t, "encoding/json", "Number"):
		return &jsonschema.Schema{Type: "number"}
	case hasMethod(t, "UnmarshalJSON"):
		return anyValue()
	case hasMethod(t, "UnmarshalText"):
		return &jsonschema.Schema{Type: "string"}
	}
	if s := d.byKind(t.Underlying(), at); s != nil {
		return s
	}
	d.report(at, "JSON cannot fill in a %s, so Input has no schema; use strings, numbers, booleans, slices, maps with string keys and structs, or tag the field `json:\"-\"`", d.typeName(t))
	return anyValue()
}

func (d *schemaBuilder) byKind(t types.Type, at token.Pos) *jsonschema.Schema {
	switch t := t.(type) {
	case *types.Basic:
		if name := basicType(t); name != "" {
			return &jsonschema.Schema{Type: name}
		}
	case *types.Interface:
		if t.Empty() {
			return anyValue()
		}
	case *types.Slice:
		if types.Identical(t.Elem(), types.Typ[types.Byte]) {
			return &jsonschema.Schema{Type: "string", ContentEncoding: "base64"}
		}
		return &jsonschema.Schema{Type: "array", Items: d.nested(t.Elem(), at)}
	case *types.Array:
		return &jsonschema.Schema{Type: "array", Items: d.nested(t.Elem(), at), MaxItems: new(int(t.Len()))}
	case *types.Map:
		key, _ := t.Key().Underlying().(*types.Basic)
		if hasMethod(t.Key(), "UnmarshalText") || (key != nil && key.Info()&(types.IsString|types.IsInteger) != 0) {
			return &jsonschema.Schema{Type: "object", AdditionalProperties: d.nested(t.Elem(), at)}
		}
	case *types.Struct:
		return d.object(t, at)
	}
	return nil
}

// nested describes a value below the top level, where a pointer may be null. At the
// top level, the registry drops a null argument instead.
func (d *schemaBuilder) nested(t types.Type, at token.Pos) *jsonschema.Schema {
	s := d.schema(t, at)
	if isPointer(t) && s.Type != "" {
		s.Type, s.Types = "", []string{s.Type, "null"}
	}
	return s
}

func isPointer(t types.Type) bool {
	_, ok := t.Underlying().(*types.Pointer)
	return ok
}

func basicType(t *types.Basic) string {
	switch info := t.Info(); {
	case info&types.IsBoolean != 0:
		return "boolean"
	case info&types.IsInteger != 0:
		return "integer"
	case info&types.IsFloat != 0:
		return "number"
	case info&types.IsString != 0:
		return "string"
	}
	return ""
}

func (d *schemaBuilder) object(t *types.Struct, at token.Pos) *jsonschema.Schema {
	s := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	describe := d.nested
	if len(d.open) == 1 {
		describe = d.schema
	}
	for _, f := range d.fields(t) {
		if f.Pkg() == d.pkg {
			at = f.Pos()
		}
		p := describe(f.Type(), at)
		if f.quoted && (p.Type == "integer" || p.Type == "number" || p.Type == "boolean") {
			p.Type = "string"
		}
		if text := d.comments[f.Pos()]; text != "" {
			p.Description = text
		}
		s.Properties[f.name], s.PropertyOrder = p, append(s.PropertyOrder, f.name)
		if !f.optional {
			s.Required = append(s.Required, f.name)
		}
	}
	return s
}

// field is a struct field as JSON sees it.
type field struct {
	*types.Var
	name                     string
	tagged, optional, quoted bool
}

// fields flattens embedded structs level by level: the shallowest field of a
// name wins, then a tagged one, and a tie hides them all.
func (d *schemaBuilder) fields(root *types.Struct) []field {
	type part struct {
		*types.Struct
		optional bool
	}
	var all []field
	taken, seen := map[string]bool{}, map[*types.Struct]bool{root: true}
	for level := []part{{Struct: root}}; len(level) > 0; {
		var next []part
		var order []string
		byName := map[string][]field{}
		for _, p := range level {
			for i := range p.NumFields() {
				f, embedded, ok := d.field(p.Struct, i)
				f.optional = f.optional || p.optional
				switch {
				case embedded != nil && !seen[embedded]:
					seen[embedded], next = true, append(next, part{embedded, f.optional})
				case ok:
					order, byName[f.name] = append(order, f.name), append(byName[f.name], f)
				}
			}
		}
		for _, name := range order {
			group := byName[name]
			if taken[name] {
				continue
			}
			if taken[name] = true; len(group) > 1 {
				group = slices.DeleteFunc(group, func(f field) bool { return !f.tagged })
			}
			if len(group) == 1 {
				all = append(all, group[0])
			}
		}
		level = next
	}
	return all
}

// field returns either a field that JSON fills in, or an embedded struct.
func (d *schemaBuilder) field(s *types.Struct, i int) (f field, embedded *types.Struct, ok bool) {
	v, tag := s.Field(i), reflect.StructTag(s.Tag(i)).Get("json")
	if tag == "-" {
		return f, nil, false
	}
	options := strings.Split(tag, ",")
	name, options := options[0], options[1:]
	f = field{
		Var: v, name: name, tagged: name != "", quoted: slices.Contains(options, "string"),
		optional: isPointer(v.Type()) || slices.Contains(options, "omitempty") || slices.Contains(options, "omitzero"),
	}
	if !f.tagged {
		f.name = v.Name()
	}
	t := v.Type().Underlying()
	if p, ok := t.(*types.Pointer); ok {
		t = p.Elem().Underlying()
	}
	inner, isStruct := t.(*types.Struct)
	if v.Embedded() && isStruct && !f.tagged {
		return f, inner, false
	}
	return f, nil, v.Exported() || (v.Embedded() && isStruct)
}
