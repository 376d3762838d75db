package fixture

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
)

type guard struct{ name string }

func (g guard) catch()   { say(g.name, recover()) }
func (g *guard) catch2() { say(g.name, recover()) }

type catcher interface{ catch() }

func helper() { say("helper", recover()) }

func caseOnlyTheDeferredFunctionRecovers() {
	try(func() { defer helper(); panic(1) })
	try(func() { defer func() { helper() }(); panic(2) })
	try(func() { defer guard{"value"}.catch(); panic(3) })
	try(func() { var c catcher = &guard{"interface"}; defer c.catch(); panic(4) })
	try(func() { f := (&guard{"bound"}).catch2; defer f(); panic(5) })
	try(func() { h := helper; f := func() { h() }; defer f(); panic(6) })
	try(func() { defer recover(); panic(7) })
	try(func() { defer func() { func() { defer helper() }() }(); panic(8) })
	try(func() { defer func() { say(recover(), recover()) }(); panic(9) })
	try(func() { defer func() { defer recover() }(); panic(10) })
	try(func() { defer func() { defer helper(); defer recover(); panic(12) }(); panic(11) })
	say(recover())
}

func caseNestedPanics() {
	try(func() { defer func() { panic(fmt.Sprint("again ", recover())) }(); panic("first") })
	try(func() { defer say("still"); defer panic("second"); panic("first") })
	try(func() { defer func() { try(func() { panic("inner") }) }(); panic("outer") })
	try(func() { var f func(); defer f(); say("deferred nil") })
	try(func() { panic(nil) })
	try(func() { panic(guard{"struct"}) })
	try(func() { panic(fmt.Errorf("w: %w", errors.ErrUnsupported)) })
}

func named() (a, b int, err error) {
	defer func() { a, b = b*2, a*2 }()
	a, b = 1, 2
	return b, a, nil
}

func unnamed() (int, [2]string) {
	x := 1
	defer func() { x++; recover() }()
	defer func() { panic(0) }()
	return x, [2]string{"a"}
}

func failed() (p struct{ x, y int }, f func() int) {
	defer func() { recover(); p.y = 7; f = func() int { return p.x } }()
	p.x = 3
	var m map[int]int
	m[0]++
	return struct{ x, y int }{}, nil
}

func caseResults() {
	say(named())
	say(unnamed())
	p, f := failed()
	say(p, f())
}

func caseArguments() {
	m, s := map[int]int{1: 1, 2: 2}, []int{1, 2}
	defer func() { say(m, s) }()
	g := guard{"early"}
	defer g.catch()
	defer g.catch2()
	g.name = "late"
	for i := range 3 {
		defer say(i, g, s[0])
	}
	defer delete(m, 1)
	defer copy(s, []int{8})
	defer clear(s)
	var mu sync.Mutex
	mu.Lock()
	defer mu.Unlock()
}

func caseGoexit() {
	done := make(chan bool)
	go func() {
		defer close(done)
		defer func() { say("exiting", recover()) }()
		defer runtime.Goexit()
		runtime.Goexit()
	}()
	<-done
}
