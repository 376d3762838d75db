package check

import (
	"go/types"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/forge/internal/stdlib"
)

// The functions that //mentask:provides can make seams.
const (
	Context  = "Context"
	Search   = "Search"
	Complete = "Complete"
)

// Extensions lists the hooks and the seams. The agent calls these on its own, so they
// always need approval.
func (s *Spec) Extensions() []string { return slices.Concat(s.Hooks, s.Seams) }

func (u *unit) checkSeams(spec *Spec) {
	for _, name := range spec.Seams {
		fn := u.pkg.Scope().Lookup(name)
		if fits, signature := matchesSeam(name, fn); !fits {
			pos := u.file.Name.Pos()
			if fn != nil {
				pos = fn.Pos()
			}
			u.report(pos, "//mentask:provides %s needs: func %s%s", strings.ToLower(name), name, signature)
		}
	}
}

// matchesSeam reports whether obj has the signature of the seam called name, and
// returns that signature.
func matchesSeam(name string, obj types.Object) (fits bool, signature string) {
	text := types.Typ[types.String]
	in, out, isEntry := entryTypes(obj)
	switch name {
	case Search:
		hits, isSlice := types.Unalias(out).(*types.Slice)
		return isEntry && types.Identical(in, text) && isSlice && isNamed(hits.Elem(), stdlib.HostPath, "Hit"),
			"(ctx context.Context, query string) ([]host.Hit, error)"
	case Complete:
		return isEntry && isNamed(in, stdlib.HostPath, "Request") && isNamed(out, stdlib.HostPath, "Reply"),
			"(ctx context.Context, r host.Request) (host.Reply, error)"
	}
	if fn, ok := obj.(*types.Func); ok {
		params, results := fn.Signature().Params(), fn.Signature().Results()
		fits = fn.Signature().TypeParams().Len() == 0 && params.Len() == 1 && isNamed(params.At(0).Type(), "context", "Context") &&
			results.Len() == 2 && types.Identical(results.At(0).Type(), text) && types.Identical(results.At(1).Type(), types.Universe.Lookup("error").Type())
	}
	return fits, "(ctx context.Context) (string, error)"
}
