package prelude

import "iter"

// SlicesAll is slices.All.
func SlicesAll[S ~[]E, E any](s S) iter.Seq2[int, E] {
	return func(yield func(int, E) bool) {
		for i := range s {
			if !yield(i, s[i]) {
				return
			}
		}
	}
}

// SlicesBackward is slices.Backward.
func SlicesBackward[S ~[]E, E any](s S) iter.Seq2[int, E] {
	return func(yield func(int, E) bool) {
		for i := len(s) - 1; i >= 0; i-- {
			if !yield(i, s[i]) {
				return
			}
		}
	}
}

// SlicesValues is slices.Values.
func SlicesValues[S ~[]E, E any](s S) iter.Seq[E] {
	return func(yield func(E) bool) {
		for i := range s {
			if !yield(s[i]) {
				return
			}
		}
	}
}

// SlicesChunk is slices.Chunk.
func SlicesChunk[S ~[]E, E any](s S, n int) iter.Seq[S] {
	if n < 1 {
		panic("cannot be less than 1")
	}
	return func(yield func(S) bool) {
		for rest := s; len(rest) > 0; {
			size := min(n, len(rest))
			if !yield(rest[:size:size]) {
				return
			}
			rest = rest[size:]
		}
	}
}

// SlicesAppendSeq is slices.AppendSeq.
func SlicesAppendSeq[S ~[]E, E any](s S, seq iter.Seq[E]) S {
	seq(func(e E) bool {
		s = append(s, e)
		return true
	})
	return s
}

// SlicesCollect is slices.Collect.
func SlicesCollect[E any](seq iter.Seq[E]) []E { return SlicesAppendSeq([]E(nil), seq) }

// SlicesIndex is slices.Index.
func SlicesIndex[S ~[]E, E comparable](s S, want E) int {
	for i, e := range s {
		if e == want {
			return i
		}
	}
	return -1
}

// SlicesIndexFunc is slices.IndexFunc.
func SlicesIndexFunc[S ~[]E, E any](s S, match func(E) bool) int {
	for i, e := range s {
		if match(e) {
			return i
		}
	}
	return -1
}

// SlicesContains is slices.Contains.
func SlicesContains[S ~[]E, E comparable](s S, want E) bool { return SlicesIndex(s, want) != -1 }

// SlicesContainsFunc is slices.ContainsFunc.
func SlicesContainsFunc[S ~[]E, E any](s S, match func(E) bool) bool {
	return SlicesIndexFunc(s, match) != -1
}

// SlicesEqual is slices.Equal.
func SlicesEqual[S ~[]E, E comparable](a, b S) bool {
	same := len(a) == len(b)
	for i := 0; same && i < len(a); i++ {
		same = a[i] == b[i]
	}
	return same
}

// SlicesEqualFunc is slices.EqualFunc.
func SlicesEqualFunc[A ~[]E, B ~[]F, E, F any](a A, b B, equal func(E, F) bool) bool {
	same := len(a) == len(b)
	for i := 0; same && i < len(a); i++ {
		same = equal(a[i], b[i])
	}
	return same
}

// SlicesClip is slices.Clip.
func SlicesClip[S ~[]E, E any](s S) S { return s[:len(s):len(s)] }

// SlicesClone is slices.Clone.
func SlicesClone[S ~[]E, E any](s S) S {
	if s != nil {
		s = append(make(S, 0), s...)
	}
	return s
}

// SlicesGrow is slices.Grow.
func SlicesGrow[S ~[]E, E any](s S, n int) S {
	if n < 0 {
		panic("cannot be negative")
	}
	if lack := n - (cap(s) - len(s)); lack > 0 {
		return append(s[:cap(s)], make(S, lack)...)[:len(s)]
	}
	return s
}

// SlicesConcat is slices.Concat.
func SlicesConcat[S ~[]E, E any](parts ...S) S {
	total := 0
	for _, part := range parts {
		total += len(part)
	}
	all := SlicesGrow(S(nil), total)
	for _, part := range parts {
		all = append(all, part...)
	}
	return all
}

// SlicesRepeat is slices.Repeat.
func SlicesRepeat[S ~[]E, E any](s S, count int) S {
	if count < 0 {
		panic("cannot be negative")
	}
	total := len(s) * count
	if count > 0 && total/count != len(s) {
		panic("the result of (len(x) * count) overflows")
	}
	all := make(S, total)
	for done := copy(all, s); done < total; done *= 2 {
		copy(all[done:], all[:done])
	}
	return all
}

// SlicesReverse is slices.Reverse.
func SlicesReverse[S ~[]E, E any](s S) {
	last := len(s) - 1
	for i := range len(s) / 2 {
		s[i], s[last-i] = s[last-i], s[i]
	}
}

// truncate keeps n elements and zeroes the rest, as the library promises.
func truncate[S ~[]E, E any](s S, n int) S {
	clear(s[n:])
	return s[:n]
}

// SlicesCompact is slices.Compact.
func SlicesCompact[S ~[]E, E comparable](s S) S {
	return SlicesCompactFunc(s, func(a, b E) bool { return a == b })
}

// SlicesCompactFunc is slices.CompactFunc.
func SlicesCompactFunc[S ~[]E, E any](s S, equal func(E, E) bool) S {
	kept := min(1, len(s))
	for i := 1; i < len(s); i++ {
		if !equal(s[i], s[i-1]) {
			s[kept] = s[i]
			kept++
		}
	}
	return truncate(s, kept)
}

// SlicesDelete is slices.Delete.
func SlicesDelete[S ~[]E, E any](s S, from, to int) S {
	gone := len(s[from:to:len(s)])
	copy(s[from:], s[to:])
	return truncate(s, len(s)-gone)
}

// SlicesDeleteFunc is slices.DeleteFunc.
func SlicesDeleteFunc[S ~[]E, E any](s S, drop func(E) bool) S {
	kept := 0
	for _, e := range s {
		if !drop(e) {
			s[kept] = e
			kept++
		}
	}
	return truncate(s, kept)
}

// SlicesInsert is slices.Insert.
func SlicesInsert[S ~[]E, E any](s S, at int, values ...E) S {
	return SlicesReplace(s, len(s)-len(s[at:]), at, values...)
}

// SlicesReplace is slices.Replace.
func SlicesReplace[S ~[]E, E any](s S, from, to int, values ...E) S {
	total := len(s) - len(s[from:to]) + len(values)
	tail := s[to:]
	var out S
	if total > cap(s) {
		out = s[:from]
		out = append(out, make(S, total-from)...)
	} else {
		out, values = s[:total], SlicesClone(values) // values may be part of s
	}
	copy(out[from+len(values):], tail)
	copy(out[from:], values)
	if total < len(s) {
		clear(s[total:])
	}
	return out
}
