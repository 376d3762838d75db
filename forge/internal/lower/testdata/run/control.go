package fixture

import (
	"iter"
	"sync"
	"time"
)

func caseLoops() {
	var fs []func() int
	var ps []*int
	for i := 0; i < 4; i++ {
		fs, ps = append(fs, func() int { i += 10; return i }), append(ps, &i)
		if i == 1 {
			i++
			continue
		}
	}
	for i, f := range fs {
		say(f(), *ps[i])
	}
	for i, r := range "a\xffé世" {
		say(i, r)
	}
	for i := range uint8(3) {
		say(i - 1)
	}
	a, b, c := 1, 2, 3
	for range 5 {
		a, b, c = b, c, a
		say(a, b, c)
	}
	prev := 0
	for i := range 3 {
		say(prev)
		prev = i
	}
	arr := [3]int{1, 2, 3}
	for i, v := range arr {
		arr[2] = 10
		say(i, v)
	}
	for i, v := range &arr {
		arr[2] = 20
		say(i, v)
	}
	var none *[2]int
	for i := range none {
		say(i)
	}
	for i := range *none {
		say(i)
	}
	m := map[string]int{"a": 1, "b": 2}
	n := 0
	var k string
	for k = range m {
		clear(m)
		n++
	}
	say(n, len(k))
}

func caseJumps() {
	i := 0
again:
	if i++; i < 3 {
		goto again
	}
outer:
	for x := range 4 {
		for y := range 4 {
			switch {
			case y == 1, x == 1:
				continue outer
			case x == 3:
				break outer
			default:
				say("default", x, y)
				fallthrough
			case x == 9:
				break
			}
			say(i, x, y)
		}
	}
	func() {
		if i > 1 {
			return
		}
		if i > 2 {
			return
		}
	}()
}

func count(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		defer say("count done")
		for i := 0; i < n && yield(i); i++ {
		}
	}
}

func find() (r int) {
	for i := range count(5) {
		defer func() { r += 100; say("deferred", i) }()
	inner:
		for j := range count(5) {
			switch {
			case j == 1 && i == 0:
				break inner
			case i == 2:
				return i*10 + j
			}
		}
	}
	return -1
}

func caseRangeOverFunc() {
	say(find())
	for range func(yield func() bool) { yield(); yield() } {
		break
	}
}

func caseIteratorSwallowsPanic() {
	for range func(yield func() bool) { defer func() { recover() }(); yield() } {
		panic("body")
	}
}

func caseChannels() {
	type msg struct {
		n   int
		err error
	}
	in, out := make(chan msg), make(chan any, 9)
	var wg sync.WaitGroup
	wg.Add(1)
	go func(in <-chan msg, out chan<- any) {
		defer wg.Done()
		defer close(out)
		for m := range in {
			out <- m
			out <- nil
		}
	}(in, out)
	in <- msg{n: 1}
	close(in)
	wg.Wait()
	say(len(out), cap(out))
	for range 3 {
		select {
		case v, ok := <-out:
			say(v, ok)
		case <-time.After(time.Hour):
		}
	}
	var never chan int
	select {
	case never <- 1:
	case <-never:
	default:
		say("default", never == nil, in == in)
	}
	try(func() { close(never) })
	try(func() { close(in) })
	try(func() {
		select {
		case in <- msg{}:
		default:
		}
	})
}
