package fixture

import (
	"errors"
	"fmt"
	"runtime"
)

type point struct{ x, y int }

func (p point) sum() int { return p.x + p.y }

func caseIndexes() {
	s, text, arr := make([]int, 2, 4), "abc", [3]int{}
	for _, i := range []int{-1, 0, 3, 4, 5} {
		try(func() { say(s[i]) })
		try(func() { say(text[i]) })
		try(func() { arr[i]++ })
		try(func() { say(s[i:]) })
		try(func() { say(s[:i]) })
		try(func() { say(s[1:i], cap(s[1:i])) })
		try(func() { say(cap(s[:1:i])) })
		try(func() { say(s[i:3:4]) })
		try(func() { say(text[i:], text[:i]) })
		try(func() { say(arr[:i]) })
		try(func() { say(arr[:1:i], s[uint(i)]) })
		try(func() { say(arr[uint8(i)]) })
		try(func() { say(len(make([]int, i))) })
		try(func() { say(len(make([]int, i, 3))) })
		try(func() { say(cap(make([]int, 1, i))) })
		try(func() { say(cap(make(chan int, i))) })
		try(func() { say(len(make(map[int]int, i))) })
		try(func() { say(10/i, 10%i, 1<<i) })
	}
}

func caseFaultsKnownEarly() {
	try(func() { i, arr := 5, [2]int{}; say(arr[i]) })
	try(func() { i, s := -1, "ab"; say(s[i]) })
	try(func() { i, j, s := 2, 1, []int{1, 2, 3}; say(s[i:j]) })
	try(func() { i, s := 7, "ab"; say(s[:i]) })
	try(func() { a, b := 1, 0; say(a / b) })
	try(func() { a, b := 1.0, 0.0; say(a/b, -a/b, b/b) })
	try(func() { n := -1; say(1 << n) })
	try(func() { n := -1; say(make([]int, n)) })
	try(func() { n, m := 3, 2; say(make([]int, n, m)) })
	try(func() { var s []int; say(s[0]) })
	try(func() { say([2]int([]int{1})) })
}

func caseNil() {
	var p *point
	var f func()
	var e error
	var m map[string][]int
	var a *[2]int
	try(func() { say(p.x) })
	try(func() { say(&p.y != nil) })
	try(func() { say(p.sum()) })
	try(func() { _ = *p; say("read") })
	try(func() { _ = p.sum; say("bound") })
	try(func() { f() })
	try(func() { say(e.Error()) })
	try(func() { _ = e.Error; say("bound") })
	try(func() { say(m["a"], len(m), len(a)); delete(m, "a"); m["a"] = nil })
	try(func() { say(map[int]interface{ sum() int }{0: p}[0].sum()) })
	try(func() { defer interface{ sum() int }(p).sum(); say("deferred") })
	try(func() { say(a[1]) })
	try(func() { say(a[:]) })
	try(func() { say(interface{ sum() int }(p).sum()) })
}

func caseErrorTypes() {
	defer func() {
		err := recover().(error)
		var re runtime.Error
		say(errors.As(err, &re), fmt.Sprintf("%T", err))
	}()
	_ = []int{}[len(lines)]
}

func caseAssertions() {
	for _, v := range []any{nil, 1, point{}, &point{}, errors.New("e")} {
		try(func() { say(v.(int)) })
		try(func() { say(v.(point)) })
		try(func() { say(v.(error)) })
		try(func() { say(v.(interface{ sum() int }).sum()) })
	}
	try(func() { say(error(nil).(*runtime.TypeAssertionError)) })
	try(func() { say(map[any]int{}[[]int{}]) })
	try(func() { delete(map[[1]error]int(nil), [1]error{}) })
	try(func() { say(any([]int{}) == any([]int{})) })
	try(func() { say(map[any]int{1: 1}[point{}], map[any]int{1: 1}[[]point{}]) })
}
