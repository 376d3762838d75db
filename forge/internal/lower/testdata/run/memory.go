package fixture

type inner struct {
	arr [2]int
	s   []int
}

type outer struct {
	inner
	*other
	_ int
	f func(int) int
	m map[string]inner
}

type other struct{ n int }

type tree struct {
	kids  []tree
	index map[string]tree
	up    *tree
}

type list []list
type state func(int) (state, int)
type nest map[string]nest
type ptr *ptr
type links [2]*links
type pipe chan pipe
type cloner interface{ clone(func(cloner)) []cloner }

var table [1 << 10]uint16
var origin = &other{1}
var late, early = early + 1, initial()

func initial() int { return origin.n }
func init()        { table[3] = 1 }
func init()        { table[3] *= 5 }

func change(o outer) outer { o.arr[0]++; o.s[0]++; o.n++; return o }

func caseCopies() {
	a := outer{inner: inner{s: []int{1}}, other: &other{}}
	b := a
	b.arr[1] = 5
	c := change(b)
	say(a.inner, b.inner, c.inner, a.n)
	a.inner, b.inner = b.inner, a.inner
	a.arr = [2]int{a.arr[1], a.arr[0]}
	say(a.inner, b.inner)
	var boxed any = a.inner
	a.arr[0] = 99
	a.m = map[string]inner{"k": a.inner}
	e := a.m["k"]
	e.arr[0] = 0
	a.m["k"].s[0] = 42
	say(boxed, a.m, e, a.m["none"].arr[1])
	p := &a.arr[1]
	a = outer{}
	*p = 3
	cell := &table[uint8(len(lines))&3|3]
	*cell++
	say(a.arr, table[3], late, early)
	grid := [2][2]int{{1, 2}, {3, 4}}
	row, view := grid[0], grid[0][:]
	grid[0], grid[1] = grid[1], grid[0]
	say(grid, row, view, [...]string{3: "d", 1: "b"})
}

func caseFreshVariables() {
	var ps []*inner
	for i := range 3 {
		var local inner
		var kept inner
		local.arr[i%2] += i + 1
		kept = local
		ps = append(ps, &kept)
		v, ok := map[int]int{0: 7}[i]
		say(local, v, ok)
	}
	say(*ps[0], *ps[2], *new(3 + 4), *new(other{2}), new(other) == new(other))
	varargs, makeslice := [2]int{1, 2}, [2]int{3, 4}
	varargs[0]++
	say(varargs[:], makeslice[:])
}

func caseSlices() {
	a := make([]int, 2, 3)
	b := append(a, 1)
	c := append(a, 2)
	d := append(c, 3, 4)
	d[0] = 9
	say(a, b, c, d, append([]int(nil)) == nil, append([]int(nil), a[:0]...) == nil, []int{} == nil, []int(nil)[:0] == nil)
	copy(d[1:], d)
	say(d, append(d[:1], d[2:]...), d)
	say(append([]any{1}, []any{2}), append([]any{1}, []any{2}...), append([]any{}, nil), append([]*other{}, nil), append([][]int{}, nil, nil))
	say(append([]error(nil), nil), append([][]byte{}, []byte("a")), append([]string{}, "a"), len(append([]func(){}, nil, func() {})))
	say(append(d[:1], 7, d[1]))
	all := func(xs ...int) bool { return xs == nil }
	say(all(), all(nil...), all(1))
}

func machine(n int) (state, int) {
	if n > 2 {
		return nil, n
	}
	return machine, n + 1
}

func caseRecursiveTypes() {
	t := tree{index: map[string]tree{"a": {kids: []tree{{}}}}}
	t.up = &t
	say(len(t.up.up.index["a"].kids), t.index)
	l := list{nil, {{}}}
	say(append(l, l), append(l, l...), nest{"a": {"b": nil}})
	for s, n := state(machine), 0; s != nil; {
		s, n = s(n)
		say(n)
	}
	c := make(pipe, 1)
	c <- c
	var ring links
	ring[1] = &ring
	say(<-c == c, ring[1][1][0], []cloner{nil})
	var p ptr
	p = &p
	say(**p == p)
}

func caseMaps() {
	type key struct {
		s string
		v any
		p *other
	}
	m := map[key][]string{}
	for _, k := range []key{{"a", 1, nil}, {"a", other{1}, origin}, {"a", other{1}, origin}, {"a", int8(1), nil}} {
		m[k] = append(m[k], k.s)
	}
	say(len(m), m[key{"a", other{1}, origin}])
	big := map[[40]int][40]int{{1}: {2}}
	fs := map[*other]func() int{nil: initial}
	say(big[[40]int{1}][0], fs[nil](), fs[origin] == nil, map[bool]struct{}{true: {}})
	counts := map[any]int{}
	for i := range 300 {
		counts[[2]any{i % 100, "x"}]++
	}
	say(len(counts), counts[[2]any{7, "x"}])
}

func caseBlankFields() { say(struct{ a, _ int }{1, 2}) }

func caseShadowing() {
	type int string
	len, nil, true, new := func(int) int { return "len" }, 3, false, 1.5
	var F0, v1, K_1 int = "a", "b", "c"
	say(len(F0), nil, true, new, v1+K_1)
}
