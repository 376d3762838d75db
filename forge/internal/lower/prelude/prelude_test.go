package prelude

import (
	"cmp"
	"fmt"
	"go/token"
	"go/types"
	"iter"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/forge/internal/stdlib"
)

func TestEveryGenericFunctionHasAStandIn(t *testing.T) {
	var source strings.Builder
	entries, _ := Source.ReadDir(".")
	for _, entry := range entries {
		data, _ := Source.ReadFile(entry.Name())
		source.Write(data)
	}
	for _, path := range []string{"slices", "maps", "cmp", "iter", "sync", "errors", "reflect", "math/rand/v2"} {
		pkg, err := stdlib.Importer(token.NewFileSet()).Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range pkg.Scope().Names() {
			fn, ok := pkg.Scope().Lookup(name).(*types.Func)
			standIn := "func " + strings.ToUpper(pkg.Name()[:1]) + pkg.Name()[1:] + name + "["
			if ok && fn.Exported() && fn.Signature().TypeParams().Len() > 0 && !strings.Contains(source.String(), standIn) {
				t.Errorf("%s.%s has no stand-in", path, name)
			}
		}
	}
}

type floats = []float64

// outcome describes all that a caller could see of f's work on a copy of s.
func outcome(s floats, f func(floats) any) (text string) {
	if s != nil {
		s = append(make(floats, 0, cap(s)), s[:cap(s)]...)[:len(s)]
	}
	defer func() { text += fmt.Sprint(" left ", s[:cap(s)], " panicked ", recover() != nil) }()
	result := f(s)
	if slice, ok := result.(floats); ok {
		return fmt.Sprint(slice, slice == nil, cap(slice))
	}
	return fmt.Sprint(result)
}

func TestStandInsActLikeTheLibrary(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	random := func() floats {
		if r.IntN(10) == 0 {
			return nil
		}
		s := make(floats, r.IntN(30))
		for i := range s {
			s[i] = floats{0, math.Copysign(0, -1), 1, 1.5, 2, 2.5, 3, math.NaN()}[r.IntN(8)]
		}
		return s[:r.IntN(len(s)+1)]
	}
	whole := func(a, b float64) int { return cmp.Compare(math.Floor(a), math.Floor(b)) }
	near := func(a, b float64) bool { return a-b == 1 || a == b }
	big := func(a float64) bool { return a > 1 }
	pair := func(a, b any) any { return [2]any{a, b} }
	toMap := func(s floats) map[int]float64 { return maps.Collect(slices.All(s)) }
	pulled := func(next func() (float64, bool), stop func()) any {
		all := []any{pair(next()), pair(next())}
		stop()
		return append(all, pair(next()))
	}
	for range 2000 {
		s, other, i, j, x := random(), random(), r.IntN(12)-1, r.IntN(12)-1, float64(r.IntN(4))
		for name, f := range map[string]func(ours bool, s floats) any{
			"Insert":      func(o bool, s floats) any { return pick(o, SlicesInsert[floats], slices.Insert)(s, i, other...) },
			"Overlap":     func(o bool, s floats) any { return pick(o, SlicesInsert[floats], slices.Insert)(s, i, s[len(s)/2:]...) },
			"Replace":     func(o bool, s floats) any { return pick(o, SlicesReplace[floats], slices.Replace)(s, i, j, other...) },
			"Delete":      func(o bool, s floats) any { return pick(o, SlicesDelete[floats], slices.Delete)(s, i, j) },
			"DeleteFunc":  func(o bool, s floats) any { return pick(o, SlicesDeleteFunc[floats], slices.DeleteFunc)(s, big) },
			"Compact":     func(o bool, s floats) any { return pick(o, SlicesCompact[floats], slices.Compact)(s) },
			"CompactFunc": func(o bool, s floats) any { return pick(o, SlicesCompactFunc[floats], slices.CompactFunc)(s, near) },
			"Clone":       func(o bool, s floats) any { return pick(o, SlicesClone[floats], slices.Clone)(s) },
			"Grow":        func(o bool, s floats) any { return pick(o, SlicesGrow[floats], slices.Grow)(s, i) },
			"Concat":      func(o bool, s floats) any { return pick(o, SlicesConcat[floats], slices.Concat)(s, other) },
			"Repeat":      func(o bool, s floats) any { return pick(o, SlicesRepeat[floats], slices.Repeat)(s, i) },
			"Chunk":       func(o bool, s floats) any { return slices.Collect(pick(o, SlicesChunk[floats], slices.Chunk)(s, i)) },
			"Reverse":     func(o bool, s floats) any { pick(o, SlicesReverse[floats], slices.Reverse)(s); return nil },
			"Sort":        func(o bool, s floats) any { pick(o, SlicesSort[floats], slices.Sort)(s); return nil },
			"SortFunc":    func(o bool, s floats) any { pick(o, SlicesSortFunc[floats], slices.SortFunc)(s, whole); return nil },
			"Stable": func(o bool, s floats) any {
				pick(o, SlicesSortStableFunc[floats], slices.SortStableFunc)(s, whole)
				return nil
			},
			"IsSorted": func(o bool, s floats) any { return pick(o, SlicesIsSorted[floats], slices.IsSorted)(s) },
			"Search": func(o bool, s floats) any {
				return pair(pick(o, SlicesBinarySearch[floats], slices.BinarySearch)(s, x))
			},
			"Compare": func(o bool, s floats) any { return pick(o, SlicesCompare[floats], slices.Compare)(s, other) },
			"Equal":   func(o bool, s floats) any { return pick(o, SlicesEqual[floats], slices.Equal)(s, s[:min(len(s), 4)]) },
			"Index":   func(o bool, s floats) any { return pick(o, SlicesIndex[floats], slices.Index)(s, x) },
			"Min":     func(o bool, s floats) any { return pick(o, SlicesMin[floats], slices.Min)(s) },
			"MaxFunc": func(o bool, s floats) any { return pick(o, SlicesMaxFunc[floats], slices.MaxFunc)(s, whole) },
			"Less":    func(o bool, s floats) any { return pick(o, CmpLess[float64], cmp.Less)(s[0], s[1]) },
			"Pull":    func(o bool, s floats) any { return pulled(pick(o, IterPull[float64], iter.Pull)(slices.Values(s))) },
			"MapsEqual": func(o bool, s floats) any {
				return pick(o, MapsEqual[map[int]float64, map[int]float64], maps.Equal)(toMap(s), MapsClone(toMap(s[:min(len(s), 3)])))
			},
		} {
			got, want := outcome(s, func(s floats) any { return f(true, s) }), outcome(s, func(s floats) any { return f(false, s) })
			if got != want {
				t.Fatalf("%s(%v, cap %d; %d, %d, %v, %v):\n got %s\nwant %s", name, s, cap(s), i, j, x, other, got, want)
			}
		}
	}
}

func pick[F any](ours bool, standIn, library F) F {
	if ours {
		return standIn
	}
	return library
}
