// Resolves inherited role permissions with denials.
package rbac_resolve

import (
	"context"
	"iter"
	"maps"
	"slices"
)

// Input is the tool's arguments.
type Input struct {
	// roles by name
	Roles map[string]Role `json:"roles"`
}

type Role struct{ Inherits, Allow, Deny []string }

type Set[T comparable] = map[T]struct{}

func keysOf[T comparable](xs []T) iter.Seq2[T, struct{}] {
	return func(yield func(T, struct{}) bool) {
		for _, x := range xs {
			if !yield(x, struct{}{}) {
				return
			}
		}
	}
}

func (in Input) resolve(name string) Set[string] {
	r := in.Roles[name]
	perms := maps.Collect(keysOf(r.Allow))
	for _, p := range r.Inherits {
		maps.Insert(perms, maps.All(in.resolve(p)))
	}
	maps.DeleteFunc(perms, func(p string, _ struct{}) bool { return slices.Contains(r.Deny, p) })
	return perms
}

func Run(ctx context.Context, in Input) (map[string][]string, error) {
	out := map[string][]string{}
	for name := range in.Roles {
		out[name] = slices.Sorted(maps.Keys(in.resolve(name)))
	}
	return out, nil
}
