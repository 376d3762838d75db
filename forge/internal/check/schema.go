package check

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/mentask-go/mentask/forge/internal/fault"
	"github.com/mentask-go/mentask/internal/limits"
)

// deriver describes Go types as encoding/json reads them.
type deriver struct {
	*unit
	comments map[token.Pos]string
	open     []types.Type // the types being described, to notice recursion
	nodes    int
}

func (u *unit) schemaOf(input *types.TypeName) string {
	d := &deriver{unit: u, comments: fieldComments(u.file)}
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

func (d *deriver) schema(t types.Type, at token.Pos) *jsonschema.Schema {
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

func (d *deriver) byKind(t types.Type, at token.Pos) *jsonschema.Schema {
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
		return &jsonschema.Schema{Type: "array", Items: d.inner(t.Elem(), at)}
	case *types.Array:
		return &jsonschema.Schema{Type: "array", Items: d.inner(t.Elem(), at), MaxItems: new(int(t.Len()))}
	case *types.Map:
		key, _ := t.Key().Underlying().(*types.Basic)
		if hasMethod(t.Key(), "UnmarshalText") || (key != nil && key.Info()&(types.IsString|types.IsInteger) != 0) {
			return &jsonschema.Schema{Type: "object", AdditionalProperties: d.inner(t.Elem(), at)}
		}
	case *types.Struct:
		return d.object(t, at)
	}
	return nil
}

// inner describes a value below the top level, where null is how JSON spells a
// nil pointer. At the top, the registry drops a null argument instead.
func (d *deriver) inner(t types.Type, at token.Pos) *jsonschema.Schema {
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

func (d *deriver) object(t *types.Struct, at token.Pos) *jsonschema.Schema {
	s := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	describe := d.inner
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
func (d *deriver) fields(root *types.Struct) []field {
	type part struct {
		*types.Struct
		optional bool
	}
	var all []field
	taken, seen := map[string]bool{}, map[*types.Struct]bool{root: true}
	for level := []part{{Struct: root}}; len(level) > 0; {
		var next []part
		var order []string
		rivals := map[string][]field{}
		for _, p := range level {
			for i := range p.NumFields() {
				f, embedded, ok := d.field(p.Struct, i)
				f.optional = f.optional || p.optional
				switch {
				case embedded != nil && !seen[embedded]:
					seen[embedded], next = true, append(next, part{embedded, f.optional})
				case ok:
					order, rivals[f.name] = append(order, f.name), append(rivals[f.name], f)
				}
			}
		}
		for _, name := range order {
			group := rivals[name]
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
func (d *deriver) field(s *types.Struct, i int) (f field, embedded *types.Struct, ok bool) {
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

// CheckInput finds what decoding would pass over in silence: an argument that is
// missing, and one that the plugin does not have.
func (s *Spec) CheckInput(input json.RawMessage) error {
	var schema struct {
		Properties map[string]json.RawMessage
		Required   []string
	}
	if err := json.Unmarshal([]byte(s.Schema), &schema); err != nil {
		return fault.New(fault.Input, "%s has no Run function, only hooks", s.Name)
	}
	var args map[string]json.RawMessage
	if err := json.Unmarshal(input, &args); err != nil {
		return fault.New(fault.Input, "the input must be a JSON object (%v). Its schema: %s", err, s.Schema)
	}
	var problems []string
	for _, name := range schema.Required {
		if _, ok := args[name]; !ok {
			problems = append(problems, fmt.Sprintf("%q is required", name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(args)) {
		if _, ok := schema.Properties[name]; !ok && len(schema.Properties) > 0 {
			problems = append(problems, fmt.Sprintf("there is no argument %q", name))
		}
	}
	if len(problems) > 0 {
		return fault.New(fault.Input, "invalid input: %s. Its schema: %s", strings.Join(problems, "; "), s.Schema)
	}
	return nil
}
