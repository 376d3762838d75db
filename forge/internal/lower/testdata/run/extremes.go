// Sizes that overflow, and types that are hard to name.
package fixture

import (
	"fmt"
	"math"
	"runtime"
	"slices"
)

func fails(f func()) {
	defer func() {
		err, isRuntime := recover().(runtime.Error)
		say(isRuntime, err)
	}()
	f()
}

func caseSlicesThatCannotGrow() {
	most := math.MaxInt
	full := make([]struct{}, most)
	say(len(full))
	fails(func() { say(len(append(full, struct{}{}))) })
	fails(func() { say(len(append(full[1:], full[:2]...))) })
	fails(func() { say(len(append(full[2:], struct{}{}, struct{}{}))) })
	fails(func() {
		for s := make([][0]int, most-1); ; {
			s = append(s, [0]int{})
		}
	})
	fails(func() { say(len(append([]int{1}, make([]int, most)...))) })
	fails(func() { say(len(slices.Grow([]int{1}, most))) })
	fails(func() { say(len(make([]int64, most>>17))) })
	fails(func() { say(len(make([]int64, most>>17, most>>16))) })
	fails(func() { say(len(make([]int64, 1, most>>17))) })
}

type (
	trie    *[2]trie
	rows    [2]*rows
	nested  *[1][]nested
	viaMap  map[int]*[1]viaMap
	another *[2]*[1]another
)

func caseCyclesThroughArrays() {
	t := trie(new([2]trie))
	for at, i := t, 0; i < 3; at, i = at[i%2], i+1 {
		at[i%2] = &[2]trie{}
	}
	say(t[0][1][0] != nil, t[1] == nil, len(t), len(t[:1]), *t == *t, fmt.Sprintf("%T %T", t, *t))
	r := rows{1: &rows{}}
	n := nested(&[1][]nested{{nil}})
	m := viaMap{1: {{2: nil}}}
	a := another(&[2]*[1]another{{}})
	a[0][0] = a
	say(r[1][0] == nil, n[0][0] == nil, len(m[1][0]), a[0][0][0][0] == a)
}

type (
	source[T any] interface{ Next() T }
	counter       int
)

func (counter) Next() string { return "" }

func direct[T any](s source[T]) T              { return s.(T) }
func unnamed[T any](s interface{ Next() T }) T { return s.(T) }
func widened[T any](s source[T]) T             { return any(s).(T) }
func assigned[T any](s source[T]) T {
	var x interface{} = s
	return x.(T)
}

func caseImpossibleAssertions() {
	for _, s := range []source[string]{nil, counter(1)} {
		fails(func() { direct(s) })
		fails(func() { unnamed(s) })
		fails(func() { widened(s) })
		fails(func() { assigned(s) })
	}
}
