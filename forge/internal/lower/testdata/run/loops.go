// What is inlined, or made into steps, because it stands in a loop.
package fixture

import (
	"bytes"
	"cmp"
	"crypto/md5"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"maps"
	"math"
	"math/bits"
	"runtime"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
)

// Its loop has a step, but no variable for it.
func caseNoVariables() {
	for i := 0; i < 2; i++ {
		runtime.Gosched()
	}
}

func caseBounds() {
	s, text, array := make([]int, 3, 5), "abc", &[2]string{}
	for _, i := range []int{-1, 0, 2, 3, 5, 6} {
		for _, use := range []func(){
			func() {
				for range 1 {
					say(s[i])
				}
			},
			func() {
				for range 1 {
					say(text[i], array[i])
				}
			},
			func() {
				for range 1 {
					say(s[i:], cap(s[i:]))
				}
			},
			func() {
				for range 1 {
					say(s[2:i], cap(s[1:2:i]))
				}
			},
			func() {
				for range 1 {
					say(text[:i], text[i:], text[2:i])
				}
			},
			func() {
				for range 1 {
					say(s[uint(i)], s[uint8(i)])
				}
			},
		} {
			try(use)
		}
	}
	for range 1 {
		var none []int
		say(none[:0] == nil, s[3:3:3] == nil, append(s[:1], s[1], s[0]+1), append(none, 1, 2, 3))
	}
}

type wide struct {
	a    [20]int
	name string
}

func caseMaps() {
	big, byAny := map[wide]wide{}, map[any]int{}
	var none map[string]*int
	for i := range 20 {
		key := wide{name: strconv.Itoa(i % 7)}
		v, ok := big[key]
		v.a[i]++
		big[key] = v
		byAny[i%2]++
		byAny[key]++
		say(ok, none["x"] == nil)
	}
	say(big[wide{name: "3"}], len(byAny))
	try(func() {
		for range 1 {
			none["x"] = nil
		}
	})
	try(func() {
		for range 1 {
			byAny[[]int{}]++
		}
	})
}

func caseCallsOfEveryShape() {
	for i := range 2 {
		say(math.Frexp(float64(i) + 0.5))
		say(math.FMA(2, 3, float64(i)), math.Float32bits(float32(i)), math.Copysign(0, -1), strings.Map(func(r rune) rune { return r + 1 }, "a"))
		when := time.Date(2020, 1, 2, 3, 4, 5, i, time.UTC)
		say(when.Add(time.Hour).Sub(when), when.Before(when), strings.IndexByte("ab", 'b'))
		say(bytes.Cut([]byte("a=b"), []byte("=")))
		say(strconv.ParseComplex("1+2i", 128))
		say(unicode.ToUpper('é'+rune(i)), bits.RotateLeft16(0x8001, i), bits.Reverse8(1), md5.Sum([]byte{byte(i)}))
		runtime.GC()
	}
}

type tree struct {
	left, right *tree
	value       float64
}

func (t *tree) insert(v float64) *tree {
	if t == nil {
		return &tree{value: v}
	}
	if v < t.value {
		t.left = t.left.insert(v)
	} else {
		t.right = t.right.insert(v)
	}
	return t
}

// Its array, its struct and its iterator must all survive the inner calls.
func (t *tree) describe(depth int) (string, int) {
	if t == nil {
		runtime.GC()
		return ".", depth
	}
	var parts [2]string
	var deepest struct{ n int }
	for i, side := range "lr" {
		text, n := [2]*tree{t.left, t.right}[i].describe(depth + 1)
		parts[i], deepest.n = string(side)+text, max(deepest.n, n)
	}
	return fmt.Sprint(t.value, parts), deepest.n
}

func even(n int) bool { return n == 0 || odd(n-1) }
func odd(n int) bool  { return n != 0 && even(n-1) }

func swap(a, b, n int) int {
	if n == 0 {
		return 10*a + b
	}
	return swap(b, a, n-1)
}

func caseRecursion() {
	var t *tree
	for _, v := range []float64{2, math.Copysign(0, -1), 3, 1} {
		t = t.insert(v)
	}
	say(t.describe(0))
	say(even(100_001), swap(1, 2, 3))
	var wg sync.WaitGroup
	results := make([]bool, 4)
	for i := range results {
		wg.Go(func() { results[i] = even(5000 + i) })
	}
	wg.Wait()
	say(results)
}

func caseClosuresThatCallThemselves() {
	var seen []int
	var walk func(int)
	walk = func(n int) {
		for i := range n {
			walk(i)
		}
		seen = append(seen, n)
	}
	walk(3)
	var changed func(int) int
	changed = func(n int) int {
		if n == 2 {
			changed = func(int) int { return 100 }
		}
		return n + changed(n-1)
	}
	say(seen, changed(4))
	var chain func(int) int
	var first func(int) int
	for k := range 2 {
		chain = func(n int) int {
			if n == 0 {
				return k
			}
			return chain(n - 1)
		}
		if first == nil {
			first = chain
		}
	}
	say(first(0), first(1))
	try(func() {
		var late func()
		early := func() {
			for range 1 {
				late()
			}
		}
		for range 1 {
			early()
		}
		late = func() {}
	})
}

type (
	shape   interface{ area() (int, func() string) }
	square  int
	pair    struct{ a, b shape }
	wrapped struct{ shape }
)

func (s square) area() (int, func() string) { return int(s * s), func() string { return "square" } }
func (p *pair) area() (int, func() string) {
	a, _ := p.a.area()
	b, _ := p.b.area()
	return a + b, func() string { return "pair" }
}

func caseMethodsThroughInterfaces() {
	type local struct{ square }
	for _, s := range []shape{square(2), new(square(3)), &pair{square(1), wrapped{&pair{local{2}, square(3)}}}, local{5}, (*square)(nil), (*pair)(nil), nil} {
		try(func() {
			for range 1 {
				n, name := s.area()
				say(n, name())
			}
		})
	}
}

func caseRangesOverText() {
	for _, text := range []string{"", "\n", "a\n\nb", " é\u00a0b\xff,\t,\n"} {
		for line := range strings.Lines(text) {
			for word := range strings.FieldsSeq(line) {
				say(strconv.Quote(line), strconv.Quote(word))
			}
		}
		for line := range bytes.Lines([]byte(text)) {
			say(line, cap(line))
		}
		for _, sep := range []string{"", ",", "\n\n"} {
			for part := range strings.SplitSeq(text, sep) {
				if say(strconv.Quote(part)); part == "b" {
					break
				}
			}
		}
	}
}

func byLength(a, b string) int { return cmp.Compare(len(a), len(b)) }

func caseCallbacksThatTakeTurns() {
	words := strings.Fields("the quick brown fox jumps over a lazy dog and then it runs off to bed")
	calls := 0
	sort.Slice(words, func(i, j int) bool { calls++; return words[i][0] < words[j][0] })
	say(words, calls)
	slices.SortStableFunc(words, byLength)
	say(words, slices.SortedFunc(maps.Keys(map[string]int{"bb": 1, "a": 2}), byLength))
	try(func() { sort.Slice(words, func(i, j int) bool { panic(errors.New("no order")) }) })
	try(func() { sort.Slice(3, func(i, j int) bool { return false }) })
	runtime.GC()

	e, _ := parser.ParseExpr("f(a, g(b), skip(c))")
	var names func(ast.Node) []string
	names = func(root ast.Node) (all []string) {
		ast.Inspect(root, func(n ast.Node) bool {
			switch n := n.(type) {
			case nil:
				all = append(all, ")")
			case *ast.Ident:
				all = append(all, n.Name)
			case *ast.CallExpr:
				if n != root {
					all = append(all, fmt.Sprint(names(n.Args[0])))
					return false
				}
				n.Args = n.Args[1:] // the walk must see this
			}
			return true
		})
		return all
	}
	say(names(e))
}
