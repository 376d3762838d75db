package prelude

import (
	"cmp"
	"iter"
	"sort"
)

// CmpCompare is cmp.Compare.
func CmpCompare[T cmp.Ordered](a, b T) int {
	switch {
	case a < b:
		return -1
	case a > b:
		return 1
	case a == b:
		return 0
	case !isNaN(a): // NaN sorts first
		return 1
	case !isNaN(b):
		return -1
	}
	return 0
}

// CmpLess is cmp.Less.
func CmpLess[T cmp.Ordered](a, b T) bool { return a < b || isNaN(a) && !isNaN(b) }

func isNaN[T cmp.Ordered](x T) bool {
	return x != x //nolint:gocritic // only NaN differs from itself
}

// CmpOr is cmp.Or.
func CmpOr[T comparable](values ...T) (zero T) {
	for _, v := range values {
		if v != zero {
			return v
		}
	}
	return zero
}

// SlicesSort is slices.Sort.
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
	sort.Slice(s, func(i, j int) bool {
		a, b := s[i], s[j]
		if a >= b { // CmpLess, but with a call only for NaN
			return false
		}
		return a < b || !isNaN(b)
	})
}

// Packages sort and slices share their algorithms, so ties end in the same order.

// SlicesSortFunc is slices.SortFunc.
func SlicesSortFunc[S ~[]E, E any](s S, compare func(E, E) int) {
	sort.Slice(s, func(i, j int) bool { return compare(s[i], s[j]) < 0 })
}

// SlicesSortStableFunc is slices.SortStableFunc.
func SlicesSortStableFunc[S ~[]E, E any](s S, compare func(E, E) int) {
	sort.SliceStable(s, func(i, j int) bool { return compare(s[i], s[j]) < 0 })
}

// SlicesSorted is slices.Sorted.
func SlicesSorted[E cmp.Ordered](seq iter.Seq[E]) []E {
	all := SlicesCollect(seq)
	SlicesSort(all)
	return all
}

// SlicesSortedFunc is slices.SortedFunc.
func SlicesSortedFunc[E any](seq iter.Seq[E], compare func(E, E) int) []E {
	all := SlicesCollect(seq)
	SlicesSortFunc(all, compare)
	return all
}

// SlicesSortedStableFunc is slices.SortedStableFunc.
func SlicesSortedStableFunc[E any](seq iter.Seq[E], compare func(E, E) int) []E {
	all := SlicesCollect(seq)
	SlicesSortStableFunc(all, compare)
	return all
}

// SlicesIsSorted is slices.IsSorted.
func SlicesIsSorted[S ~[]E, E cmp.Ordered](s S) bool { return SlicesIsSortedFunc(s, CmpCompare[E]) }

// SlicesIsSortedFunc is slices.IsSortedFunc.
func SlicesIsSortedFunc[S ~[]E, E any](s S, compare func(E, E) int) bool {
	i := len(s) - 1
	for i > 0 && compare(s[i], s[i-1]) >= 0 {
		i--
	}
	return i <= 0
}

// SlicesCompare is slices.Compare.
func SlicesCompare[S ~[]E, E cmp.Ordered](a, b S) int { return SlicesCompareFunc(a, b, CmpCompare[E]) }

// SlicesCompareFunc is slices.CompareFunc.
func SlicesCompareFunc[A ~[]E, B ~[]F, E, F any](a A, b B, compare func(E, F) int) int {
	for i := range min(len(a), len(b)) {
		if order := compare(a[i], b[i]); order != 0 {
			return order
		}
	}
	return CmpCompare(len(a), len(b))
}

// SlicesBinarySearch is slices.BinarySearch.
func SlicesBinarySearch[S ~[]E, E cmp.Ordered](s S, want E) (int, bool) {
	return SlicesBinarySearchFunc(s, want, CmpCompare[E])
}

// SlicesBinarySearchFunc is slices.BinarySearchFunc.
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

// SlicesMin is slices.Min.
func SlicesMin[S ~[]E, E cmp.Ordered](s S) E {
	best := first(s, "Min")
	for _, e := range s {
		best = min(best, e)
	}
	return best
}

// SlicesMax is slices.Max.
func SlicesMax[S ~[]E, E cmp.Ordered](s S) E {
	best := first(s, "Max")
	for _, e := range s {
		best = max(best, e)
	}
	return best
}

// SlicesMinFunc is slices.MinFunc.
func SlicesMinFunc[S ~[]E, E any](s S, compare func(E, E) int) E {
	best := first(s, "MinFunc")
	for _, e := range s[1:] {
		if compare(e, best) < 0 {
			best = e
		}
	}
	return best
}

// SlicesMaxFunc is slices.MaxFunc.
func SlicesMaxFunc[S ~[]E, E any](s S, compare func(E, E) int) E {
	best := first(s, "MaxFunc")
	for _, e := range s[1:] {
		if compare(e, best) > 0 {
			best = e
		}
	}
	return best
}
