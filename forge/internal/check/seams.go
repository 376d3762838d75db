package check

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// The functions that //mentask:provides can make seams.
const (
	Context  = "Context"
	Search   = "Search"
	Complete = "Complete"
)

// Extensions lists the hooks and the seams: the functions that the agent calls
// unasked, and that therefore always need approval.
func (s *Spec) Extensions() []string { return slices.Concat(s.Hooks, s.Seams) }

// HostNeed returns the capability that a function of package host needs, if any.
func HostNeed(function string) string { return needOf(hostPath, function) }

func (u *unit) readProvides(c *ast.Comment, words []string, spec *Spec) {
	if len(words) == 0 {
		u.report(c.Pos(), "//mentask:provides takes any of context, search and complete")
	}
	seams := []string{Context, Search, Complete}
	for _, word := range words {
		switch i := slices.IndexFunc(seams, func(name string) bool { return strings.EqualFold(name, word) }); {
		case i < 0:
			u.report(c.Pos(), "a plugin cannot provide %q; there are context, search and complete", word)
		case !slices.Contains(spec.Seams, seams[i]):
			spec.Seams = append(spec.Seams, seams[i])
		}
	}
}

func (u *unit) checkSeams(spec *Spec) {
	for _, name := range spec.Seams {
		fn := u.pkg.Scope().Lookup(name)
		if fits, signature := fitsSeam(name, fn); !fits {
			pos := u.file.Name.Pos()
			if fn != nil {
				pos = fn.Pos()
			}
			u.report(pos, "//mentask:provides %s needs: func %s%s", strings.ToLower(name), name, signature)
		}
	}
}

func fitsSeam(name string, obj types.Object) (fits bool, signature string) {
	text := types.Typ[types.String]
	in, out, isEntry := entryTypes(obj)
	switch name {
	case Search:
		hits, isSlice := types.Unalias(out).(*types.Slice)
		return isEntry && types.Identical(in, text) && isSlice && isNamed(hits.Elem(), hostPath, "Hit"),
			"(ctx context.Context, query string) ([]host.Hit, error)"
	case Complete:
		return isEntry && isNamed(in, hostPath, "Request") && isNamed(out, hostPath, "Reply"),
			"(ctx context.Context, r host.Request) (host.Reply, error)"
	}
	if fn, ok := obj.(*types.Func); ok {
		params, results := fn.Signature().Params(), fn.Signature().Results()
		fits = fn.Signature().TypeParams().Len() == 0 && params.Len() == 1 && isNamed(params.At(0).Type(), "context", "Context") &&
			results.Len() == 2 && types.Identical(results.At(0).Type(), text) && types.Identical(results.At(1).Type(), types.Universe.Lookup("error").Type())
	}
	return fits, "(ctx context.Context) (string, error)"
}
