// Sorts file names so that numbers compare by value.
package natural_order

import (
	"cmp"
	"context"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

// Input is the tool's arguments.
type Input struct {
	// names to sort
	Names []string `json:"names"`
}

var chunks = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d+|\D+`) })

type Order[T any] func(a, b T) int

func By[T any, K cmp.Ordered](key func(T) K) Order[T] {
	return func(a, b T) int { return cmp.Compare(key(a), key(b)) }
}

func (o Order[T]) Then(next Order[T]) Order[T] {
	return func(a, b T) int {
		if c := o(a, b); c != 0 {
			return c
		}
		return next(a, b)
	}
}

func (o Order[T]) Desc() Order[T] { return func(a, b T) int { return o(b, a) } }

func Run(ctx context.Context, in Input) ([2][]string, error) {
	piece := By(func(s string) int {
		n, err := strconv.Atoi(s)
		if err != nil {
			return math.MaxInt32
		}
		return n
	}).Then(By(strings.ToLower))
	natural := Order[string](func(a, b string) int {
		return slices.CompareFunc(chunks().FindAllString(a, -1), chunks().FindAllString(b, -1), piece)
	})
	names := slices.Values(in.Names)
	return [2][]string{slices.SortedFunc(names, natural), slices.SortedFunc(names, By(utf8.RuneCountInString).Desc().Then(natural))}, nil
}
