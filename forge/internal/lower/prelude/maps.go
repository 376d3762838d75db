package prelude

import "iter"

// MapsAll is maps.All.
func MapsAll[M ~map[K]V, K comparable, V any](m M) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for key, value := range m {
			if !yield(key, value) {
				break
			}
		}
	}
}

// MapsKeys is maps.Keys.
func MapsKeys[M ~map[K]V, K comparable, V any](m M) iter.Seq[K] {
	return func(yield func(K) bool) {
		for key := range m {
			if !yield(key) {
				break
			}
		}
	}
}

// MapsValues is maps.Values.
func MapsValues[M ~map[K]V, K comparable, V any](m M) iter.Seq[V] {
	return func(yield func(V) bool) {
		for _, value := range m {
			if !yield(value) {
				break
			}
		}
	}
}

// MapsInsert is maps.Insert.
func MapsInsert[M ~map[K]V, K comparable, V any](m M, seq iter.Seq2[K, V]) {
	seq(func(key K, value V) bool {
		m[key] = value
		return true
	})
}

// MapsCollect is maps.Collect.
func MapsCollect[K comparable, V any](seq iter.Seq2[K, V]) map[K]V {
	all := map[K]V{}
	MapsInsert(all, seq)
	return all
}

// MapsCopy is maps.Copy.
func MapsCopy[A ~map[K]V, B ~map[K]V, K comparable, V any](to A, from B) {
	for key, value := range from {
		to[key] = value
	}
}

// MapsClone is maps.Clone.
func MapsClone[M ~map[K]V, K comparable, V any](m M) (clone M) {
	if m != nil {
		clone = make(M, len(m))
		MapsCopy(clone, m)
	}
	return clone
}

// MapsDeleteFunc is maps.DeleteFunc.
func MapsDeleteFunc[M ~map[K]V, K comparable, V any](m M, drop func(K, V) bool) {
	for key, value := range m {
		if drop(key, value) {
			delete(m, key)
		}
	}
}

// MapsEqual is maps.Equal.
func MapsEqual[A, B ~map[K]V, K, V comparable](a A, b B) bool {
	return MapsEqualFunc(a, b, func(x, y V) bool { return x == y })
}

// MapsEqualFunc is maps.EqualFunc.
func MapsEqualFunc[A ~map[K]V, B ~map[K]W, K comparable, V, W any](a A, b B, equal func(V, W) bool) bool {
	if len(a) != len(b) {
		return false
	}
	for key, value := range a {
		other, found := b[key]
		if !found || !equal(value, other) {
			return false
		}
	}
	return true
}
