package lower

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/mentask-go/mentask/internal/limits"
)

// localTypes is what the compiler adds to the names of types declared in functions.
type localTypes struct {
	ordinals map[token.Pos]int
	implicit map[*types.TypeName][]types.Type // the type arguments of that function
	current  *ssa.Function                    // the function being lowered
}

func findLocals(files ...*ast.File) *localTypes {
	l := &localTypes{ordinals: map[token.Pos]int{}, implicit: map[*types.TypeName][]types.Type{}}
	for _, file := range files {
		ast.PreorderStack(file, nil, func(n ast.Node, stack []ast.Node) bool {
			if spec, ok := n.(*ast.TypeSpec); ok && len(stack) > 2 && !spec.Assign.IsValid() {
				l.ordinals[spec.Name.Pos()] = len(l.ordinals) + 1
			}
			return true
		})
	}
	return l
}

// arguments returns the type arguments of the function that declares obj. That
// function is the first to need the type spelled.
func (l *localTypes) arguments(obj *types.TypeName) []types.Type {
	args, known := l.implicit[obj]
	if !known && l.current != nil && l.ordinals[obj.Pos()] > 0 && obj.Parent() == nil {
		args = l.current.TypeArgs()
		l.implicit[obj] = args
	}
	return args
}

// typeText spells typ as %T does.
func (l *localTypes) typeText(typ types.Type) string { return typePrinter{localTypes: l}.spell(typ) }

func basicName(typ *types.Basic) string {
	return types.Typ[types.Default(typ).(*types.Basic).Kind()].String()
}

// A typePrinter spells types. Among type arguments, the compiler qualifies names by
// the package's path.
type typePrinter struct {
	*localTypes
	inArguments bool
	depth       int
}

// tooComplex is what spell panics with at a type that has no end, such as an
// interface literal that embeds the type it is part of, or that doubles at each level.
type tooComplex struct{}

func (s typePrinter) spell(typ types.Type) string {
	if s.depth++; s.depth <= limits.InterpretedTypeDepth {
		if text := s.spellParts(typ); len(text) <= limits.InterpretedTypeText {
			return text
		}
	}
	panic(tooComplex{})
}

func (s typePrinter) spellParts(typ types.Type) string {
	switch typ := types.Unalias(typ).(type) {
	case *types.Basic:
		return basicName(typ)
	case *types.Named:
		return s.named(typ)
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

func (s typePrinter) named(typ *types.Named) string {
	text := s.qualify(typ.Obj())
	var lists []string
	for _, args := range [][]types.Type{s.arguments(typ.Obj()), slices.Collect(typ.TypeArgs().Types())} {
		if len(args) > 0 {
			lists = append(lists, strings.Join(each(args, typePrinter{s.localTypes, true, s.depth}.spell), ","))
		}
	}
	if lists != nil {
		text += "[" + strings.Join(lists, ";") + "]"
	}
	if n := s.ordinals[typ.Obj().Pos()]; n > 0 && s.inArguments {
		text += "·" + strconv.Itoa(n)
	}
	return text
}

func (s typePrinter) qualify(obj types.Object) string {
	switch {
	case obj.Pkg() == nil:
		return obj.Name()
	case s.inArguments:
		return obj.Pkg().Path() + "." + obj.Name()
	}
	return obj.Pkg().Name() + "." + obj.Name()
}

func (s typePrinter) fields(typ *types.Struct) []string {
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

func (s typePrinter) signature(sig *types.Signature) string {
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
