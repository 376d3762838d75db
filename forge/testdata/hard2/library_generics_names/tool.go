// Prints and reflects on instantiated library generics.
package library_generics_names

import (
	"context"
	"database/sql"
	"fmt"
	"iter"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"unique"
)

type Input struct{ N int }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	var s iter.Seq[int] = slices.Values([]int{1})
	p(fmt.Sprintf("%T %T %T %T", s, maps.All(map[string]bool{}), new(atomic.Pointer[int]), unique.Make("a")))
	p(fmt.Sprintf("%#v", sql.Null[int]{V: 1}))
	_, named := any(strings.Lines("a")).(iter.Seq[string])
	_, bare := any(strings.Lines("a")).(func(func(string) bool))
	_, back := any(reflect.ValueOf(2).Seq()).(iter.Seq[reflect.Value])
	p(named, bare, back, reflect.TypeOf(s).PkgPath(), reflect.TypeOf(s).CanSeq())
	return out, nil
}
