package fixture

import (
	"cmp"
	"crypto/pbkdf2"
	"crypto/sha256"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"
	"unique"
)

type number interface{ ~int | ~uint8 | ~float64 }
type stack[T any] struct{ items []T }
type set[T comparable] = map[T]struct{}
type node[T cmp.Ordered] struct {
	left, right *node[T]
	value       T
}
type word string

func (s *stack[T]) push(v ...T)   { s.items = append(s.items, v...) }
func (s stack[T]) String() string { return fmt.Sprintf("%T%v", s, s.items) }
func (w *word) Set(s string)      { *w = word(s) }

func (n *node[T]) insert(v T) *node[T] {
	switch {
	case n == nil:
		return &node[T]{value: v}
	case v < n.value:
		n.left = n.left.insert(v)
	default:
		n.right = n.right.insert(v)
	}
	return n
}

func (n *node[T]) all(yield func(T) bool) bool {
	return n == nil || n.left.all(yield) && yield(n.value) && n.right.all(yield)
}

func half[T number](v T) T { return (v + 200) / T(2) }

func parse[T any, P interface {
	*T
	Set(string)
}](s string) (v T) {
	P(&v).Set(s)
	return v
}

func kind[T any](v T) string {
	type local struct{ v T }
	switch any(v).(type) {
	case int, []T:
		return "int"
	case nil:
		return "nil"
	}
	return fmt.Sprintf("%v %T", local{v}, local{v})
}

func size[T ~string | ~[]byte](v T) (int, byte, string) {
	return len(v), v[0], string(append([]byte{}, v[1:]...))
}

func caseOwnGenerics() {
	var s stack[stack[word]]
	s.push(stack[word]{[]word{"a"}})
	say(s, half(101), half[uint8](101), half(1.5), parse[word]("w"), kind(1), kind[error](nil), kind("s"), set[int]{1: {}})
	say(size("abc"))
	say(size([]byte("abc")))
	var root *node[word]
	for w := range strings.FieldsSeq("m c x a") {
		root = root.insert(word(w))
	}
	say(slices.Collect(func(yield func(word) bool) { root.all(yield) }))
	type local struct{ n int }
	say(fmt.Sprintf("%T", stack[local]{}))
}

func caseCompiledInstances() {
	type key struct {
		w word
		v any
	}
	a := unique.Make(key{"a", 1})
	say(a == unique.Make(key{"a", 1}), a == unique.Make(key{"a", 2}), a.Value(), unique.Make[any](nil).Value(), unique.Make("s").Value())
	say(pbkdf2.Key(sha256.New, "password", []byte("salt"), 2, 8))
}

func casePrelude() {
	type item struct{ key, at int }
	var items []item
	for i := range 60 {
		items = append(items, item{i * 7 % 5, i})
	}
	byKey := func(a, b item) int { return cmp.Or(cmp.Compare(a.key, b.key), 0) }
	say(slices.SortedFunc(slices.Values(items), byKey), slices.SortedStableFunc(slices.Values(items), byKey))
	m := map[word]int{"b": 1, "a": 2}
	sorter := slices.Sort[[]word]
	keys := slices.Collect(maps.Keys(m))
	sorter(keys)
	say(keys, slices.MaxFunc(items, byKey), slices.Insert(keys, 1, "z"), slices.Collect(slices.Chunk(keys, 1)), maps.Equal(m, maps.Clone(m)))
	next, stop := iter.Pull2(slices.Backward(keys))
	say(next())
	stop()
	say(next())
	once := sync.OnceValues(func() (int, error) { say("once"); return 1, nil })
	once()
	say(once())
	pull, _ := iter.Pull(func(func(int) bool) { panic("in the iterator") })
	pull()
}
