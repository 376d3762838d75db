package prelude

import "iter"

// IterPull is iter.Pull.
func IterPull[V any](seq iter.Seq[V]) (next func() (V, bool), stop func()) {
	var item, zero V
	resume := coroutine(func(pause func() bool) {
		seq(func(v V) bool {
			item = v
			return pause()
		})
	})
	next = func() (V, bool) {
		if resume(true) {
			return item, true
		}
		return zero, false
	}
	return next, func() { resume(false) }
}

// IterPull2 is iter.Pull2.
func IterPull2[K, V any](seq iter.Seq2[K, V]) (next func() (K, V, bool), stop func()) {
	type pair struct {
		key   K
		value V
	}
	nextPair, stop := IterPull(func(yield func(pair) bool) {
		seq(func(key K, value V) bool { return yield(pair{key, value}) })
	})
	return func() (K, V, bool) {
		p, ok := nextPair()
		return p.key, p.value, ok
	}, stop
}

// coroutine returns a function that runs body until it pauses or ends, and
// reports whether it paused. Its argument is what pause returns.
func coroutine(body func(pause func() bool)) (resume func(more bool) bool) {
	wake, paused := make(chan bool), make(chan bool)
	var started, done bool
	var failure any
	run := func() {
		defer func() {
			failure = recover()
			close(paused)
		}()
		more := true
		body(func() bool {
			if more {
				paused <- true
				more = <-wake
			}
			return more
		})
	}
	return func(more bool) bool {
		switch {
		case done || !started && !more:
			done = true
			return false
		case started:
			wake <- more
		default:
			started = true
			go run()
		}
		done = !<-paused
		if failure != nil {
			panic(failure)
		}
		return !done
	}
}
