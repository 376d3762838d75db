package lower

import (
	"fmt"
	"go/types"
	"strconv"
	"strings"
)

// typeText spells typ as %T does.
func typeText(typ types.Type) string { return speller{}.spell(typ) }

// A speller spells types. Among type arguments, the compiler qualifies names by
// the package's path.
type speller struct{ inArguments bool }

func (s speller) spell(typ types.Type) string {
	switch typ := types.Unalias(typ).(type) {
	case *types.Basic:
		return types.Typ[types.Default(typ).(*types.Basic).Kind()].String()
	case *types.Named:
		text := s.qualify(typ.Obj())
		if typ.TypeArgs().Len() == 0 {
			return text
		}
		var args []string
		for arg := range typ.TypeArgs().Types() {
			args = append(args, speller{true}.spell(arg))
		}
		return text + "[" + strings.Join(args, ",") + "]"
	case *types.Pointer:
		return "*" + s.spell(typ.Elem())
	case *types.Slice:
		return "[]" + s.spell(typ.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", typ.Len(), s.spell(typ.Elem()))
	case *types.Map:
		return "map[" + s.spell(typ.Key()) + "]" + s.spell(typ.Elem())
	case *types.Chan:
		return [...]string{types.SendRecv: "chan ", types.SendOnly: "chan<- ", types.RecvOnly: "<-chan "}[typ.Dir()] + s.spell(typ.Elem())
	case *types.Signature:
		return "func" + s.signature(typ)
	case *types.Struct:
		return braces("struct", s.fields(typ))
	case *types.Interface:
		var methods []string
		for m := range typ.Methods() {
			name := m.Name()
			if !m.Exported() {
				name = s.qualify(m)
			}
			methods = append(methods, name+s.signature(m.Signature()))
		}
		return braces("interface", methods)
	}
	panic(fmt.Sprintf("unexpected type %s", typ))
}

func (s speller) qualify(obj types.Object) string {
	switch {
	case obj.Pkg() == nil:
		return obj.Name()
	case s.inArguments:
		return obj.Pkg().Path() + "." + obj.Name()
	}
	return obj.Pkg().Name() + "." + obj.Name()
}

func (s speller) fields(typ *types.Struct) []string {
	var fields []string
	for i := range typ.NumFields() {
		f := typ.Field(i)
		text := s.spell(f.Type())
		switch {
		case f.Embedded():
		case s.inArguments && !f.Exported():
			text = s.qualify(f) + " " + text
		default:
			text = f.Name() + " " + text
		}
		if tag := typ.Tag(i); tag != "" {
			text += " " + strconv.Quote(tag)
		}
		fields = append(fields, text)
	}
	return fields
}

func (s speller) signature(sig *types.Signature) string {
	params, results := each(members(sig.Params()), s.spell), each(members(sig.Results()), s.spell)
	if last := len(params) - 1; sig.Variadic() {
		params[last] = "..." + strings.TrimPrefix(params[last], "[]")
	}
	text := "(" + strings.Join(params, ", ") + ")"
	switch len(results) {
	case 0:
		return text
	case 1:
		return text + " " + results[0]
	}
	return text + " (" + strings.Join(results, ", ") + ")"
}

func braces(keyword string, items []string) string {
	if len(items) == 0 {
		return keyword + " {}"
	}
	return keyword + " { " + strings.Join(items, "; ") + " }"
}
