package check

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/mentask-go/mentask/forge/internal/embedded"
)

// checkEmbeds ties each //go:embed line to its variable, by the compiler's rules.
func (u *unit) checkEmbeds(spec *Spec) {
	for _, group := range u.file.Comments {
		for _, c := range group.List {
			if patterns, err := embedded.ParseDirective(c.Text); err != nil {
				u.report(c.Pos(), "%v", err)
			} else if patterns != nil {
				u.addEmbed(spec, c.Pos(), patterns)
			}
		}
	}
}

func (u *unit) addEmbed(spec *Spec, pos token.Pos, patterns []string) {
	decl := u.variableAfter(pos)
	if decl == nil || len(decl.Names) != 1 || decl.Values != nil || decl.Names[0].Name == "_" {
		u.report(pos, "//go:embed must stand above one package variable with no value, such as: var query string")
		return
	}
	name := decl.Names[0].Name
	kind := embedKind(u.info.TypeOf(decl.Type))
	switch last := len(spec.Embeds) - 1; {
	case kind == "":
		u.report(pos, "//go:embed needs a variable of type string, []byte or embed.FS")
	case !slices.ContainsFunc(u.pkg.Imports(), func(p *types.Package) bool { return p.Path() == "embed" }):
		u.report(pos, `//go:embed needs the import _ "embed"`)
	case last >= 0 && spec.Embeds[last].Name == name:
		spec.Embeds[last].Patterns = append(spec.Embeds[last].Patterns, patterns...)
	default:
		spec.Embeds = append(spec.Embeds, embedded.Var{Name: name, Kind: kind, Patterns: patterns, Line: u.fset.Position(pos).Line})
	}
}

// variableAfter returns the package variable that is declared right after pos, or nil.
func (u *unit) variableAfter(pos token.Pos) *ast.ValueSpec {
	next := slices.IndexFunc(u.file.Decls, func(d ast.Decl) bool { return d.End() > pos })
	if next < 0 {
		return nil
	}
	decl, ok := u.file.Decls[next].(*ast.GenDecl)
	if !ok || decl.Tok != token.VAR || decl.Lparen > pos {
		return nil
	}
	for _, spec := range decl.Specs {
		if spec.Pos() > pos {
			return spec.(*ast.ValueSpec)
		}
	}
	return nil
}

func embedKind(t types.Type) embedded.Kind {
	switch {
	case isNamed(t, "embed", "FS"):
		return embedded.Folder
	case types.Identical(t.Underlying(), types.Typ[types.String]):
		return embedded.String
	case types.Identical(t.Underlying(), types.NewSlice(types.Typ[types.Byte])):
		return embedded.Bytes
	}
	return ""
}
