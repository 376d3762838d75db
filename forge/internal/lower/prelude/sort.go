package prelude

import (
	"cmp"
	"iter"
	"sort"
)

func CmpCompare[T cmp.Ordered](a, b T) int {
	switch {
	case a < b:
		return -1
	case a > b:
		return 1
	case a == b:
		return 0
	case a == a: // only b is NaN, which sorts first
		return 1
	case b == b:
		return -1
	}
	return 0
}

func CmpLess[T cmp.Ordered](a, b T) bool { return a < b || a != a && b == b }

func CmpOr[T comparable](values ...T) (zero T) {
	for _, v := range values {
		if v != zero {
			return v
		}
	}
	return zero
}

func SlicesSort[S ~[]E, E cmp.Ordered](s S) {
	switch s := any([]E(s)).(type) {
	case []int:
		sort.Ints(s)
		return
	case []string:
		sort.Strings(s)
		return
	case []float64:
		sort.Float64s(s)
		return
	}
	sort.Slice(s, func(i, j int) bool { return CmpLess(s[i], s[j]) })
}

// Packages sort and slices share their algorithms, so ties end in the same order.

func SlicesSortFunc[S ~[]E, E any](s S, compare func(E, E) int) {
	sort.Slice(s, func(i, j int) bool { return compare(s[i], s[j]) < 0 })
}

func SlicesSortStableFunc[S ~[]E, E any](s S, compare func(E, E) int) {
	sort.SliceStable(s, func(i, j int) bool { return compare(s[i], s[j]) < 0 })
}

func SlicesSorted[E cmp.Ordered](seq iter.Seq[E]) []E {
	all := SlicesCollect(seq)
	SlicesSort(all)
	return all
}

func SlicesSortedFunc[E any](seq iter.Seq[E], compare func(E, E) int) []E {
	all := SlicesCollect(seq)
	SlicesSortFunc(all, compare)
	return all
}

func SlicesSortedStableFunc[E any](seq iter.Seq[E], compare func(E, E) int) []E {
	all := SlicesCollect(seq)
	SlicesSortStableFunc(all, compare)
	return all
}

func SlicesIsSorted[S ~[]E, E cmp.Ordered](s S) bool { return SlicesIsSortedFunc(s, CmpCompare[E]) }

func SlicesIsSortedFunc[S ~[]E, E any](s S, compare func(E, E) int) bool {
	i := len(s) - 1
	for i > 0 && compare(s[i], s[i-1]) >= 0 {
		i--
	}
	return i <= 0
}

func SlicesCompare[S ~[]E, E cmp.Ordered](a, b S) int { return SlicesCompareFunc(a, b, CmpCompare[E]) }

func SlicesCompareFunc[A ~[]E, B ~[]F, E, F any](a A, b B, compare func(E, F) int) int {
	for i := range min(len(a), len(b)) {
		if order := compare(a[i], b[i]); order != 0 {
			return order
		}
	}
	return CmpCompare(len(a), len(b))
}

func SlicesBinarySearch[S ~[]E, E cmp.Ordered](s S, want E) (int, bool) {
	return SlicesBinarySearchFunc(s, want, CmpCompare[E])
}

func SlicesBinarySearchFunc[S ~[]E, E, T any](s S, want T, compare func(E, T) int) (int, bool) {
	at := sort.Search(len(s), func(i int) bool { return compare(s[i], want) >= 0 })
	return at, at < len(s) && compare(s[at], want) == 0
}

func first[S ~[]E, E any](s S, caller string) E {
	if len(s) == 0 {
		panic("slices." + caller + ": empty list")
	}
	return s[0]
}

func SlicesMin[S ~[]E, E cmp.Ordered](s S) E {
	best := first(s, "Min")
	for _, e := range s {
		best = min(best, e)
	}
	return best
}

func SlicesMax[S ~[]E, E cmp.Ordered](s S) E {
	best := first(s, "Max")
	for _, e := range s {
		best = max(best, e)
	}
	return best
}

func SlicesMinFunc[S ~[]E, E any](s S, compare func(E, E) int) E {
	best := first(s, "MinFunc")
	for _, e := range s[1:] {
		if compare(e, best) < 0 {
			best = e
		}
	}
	return best
}

func SlicesMaxFunc[S ~[]E, E any](s S, compare func(E, E) int) E {
	best := first(s, "MaxFunc")
	for _, e := range s[1:] {
		if compare(e, best) > 0 {
			best = e
		}
	}
	return best
}
