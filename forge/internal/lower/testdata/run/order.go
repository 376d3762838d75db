package fixture

import "encoding/json"

var g int

func bump() int { g++; return g }

func note(s string, n int) int { say(s); return n }

type parser struct {
	pos  int
	toks []string
}

func (p *parser) next() string { p.pos++; return p.toks[p.pos-1] }
func (p parser) at(n int) int  { return p.pos*100 + n }

func pair() (int, int) { return g, bump() }

func decode() (v map[string]int, err error) { return v, json.Unmarshal([]byte(`{"a":1}`), &v) }

var first, second = g, bump()
var sum = g + bump()

func caseVariablesAreReadLast() {
	say(first, second, sum)
	say(g, bump(), g, bump())
	say(pair())
	say(decode())
	x := g + bump()*10 + g
	say(x, []int{g, bump(), g}, struct{ a, b int }{g, bump()})
	g += bump()
	var a, b = g, bump()
	say(g, a, b)
	say(g%2 == 0, bump(), g%2 == 0)
	say(map[int]int{g: 1, 100: bump(), 200: g})
}

func caseFieldsAndSlices() {
	p := &parser{toks: []string{"a", "b", "c", "d", "e", "f", "g", "h"}}
	say(p.pos, p.next(), len(p.toks[p.pos:]), p.toks[p.pos:], p.next(), p.toks[p.pos])
	say(p.at(len(p.next())))
	if p.pos == len(p.next())+3 && p.pos == len(p.next())+4 {
		say("both")
	}
	switch p.pos + len(p.next()) {
	case p.pos + 1:
		say("tag")
	}
	for i := p.pos + len(p.next()); i > 6; i-- {
		defer func() { say(i) }()
	}
}

func caseTargetsAreReadLast() {
	s := []int{0}
	grow := func() int { s = append(make([]int, 0, 9), 7, 7); return 5 }
	s[0] = grow()
	say(s)
	s = append(s, grow())
	say(s)
	m := map[int]int{}
	i := 0
	step := func() (int, error) { i++; return i, nil }
	var err error
	m[i], err = step()
	say(m, err)
	i, s[i] = 0, 9
	say(i, s)
	s[0], s[0] = 1, 2
	say(s)
}

func caseCallsGoLeftToRight() {
	var grid [2][2]int
	grid[note("a", 0)][note("b", 1)] = note("c", 2)
	say(grid[note("d", 0)][note("e", 1)])
	text := func() string { say("text"); return "xyz" }
	say(text()[note("index", 1)])
	c := make(chan int, 3)
	c <- note("send", 1)
	c <- 2
	say(note("x", 0) + <-c - note("y", 0) - <-c)
	if v, ok := map[int]int{1: 2}[note("key", 1)]; ok {
		say(v)
	}
	switch v := any(note("guard", 1)).(type) {
	case int:
		say(v)
	}
	select {
	case c <- note("one", g) + bump():
	case v, ok := <-func() chan int { say("two"); return nil }():
		say(v, ok)
	}
	say(<-c)
	two := func(a int) (int, int) { return a, a + 1 }
	for a, b := two(g + bump()); a < b; a++ {
		say(a, b)
	}
}
