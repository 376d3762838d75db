package interpret

import (
	"go/ast"
	"iter"
	"runtime"
	"sort"
	"unsafe"
)

// coroutineHelper returns the helpers that lower's coroutines.go calls. Each but
// Resume starts a library function as a coroutine, whose callback stores its arguments
// in the given variables and waits for Resume to supply its result.
func coroutineHelper(name string) any {
	sorter := func(run func(any, func(i, j int) bool)) any {
		return func(slice any, i, j *int) unsafe.Pointer {
			return startCoroutine(func(ask func() bool) {
				run(slice, func(a, b int) bool {
					*i, *j = a, b
					return ask()
				})
			})
		}
	}
	switch name {
	case "SortSlice":
		return sorter(sort.Slice)
	case "SortSliceStable":
		return sorter(sort.SliceStable)
	case "Inspect":
		return func(root ast.Node, node *ast.Node) unsafe.Pointer {
			return startCoroutine(func(ask func() bool) {
				ast.Inspect(root, func(n ast.Node) bool {
					*node = n
					return ask()
				})
			})
		}
	case "Resume":
		return resume
	}
	return nil
}

type coroutine struct {
	next   func() (struct{}, bool)
	answer *bool
}

// abandoned unwinds a coroutine whose callback panicked, and so never answers.
type abandoned struct{}

func startCoroutine(run func(ask func() bool)) unsafe.Pointer {
	answer := new(bool)
	next, stop := iter.Pull(func(yield func(struct{}) bool) {
		defer func() {
			if r := recover(); r != nil && r != (abandoned{}) {
				panic(r)
			}
		}()
		run(func() bool {
			if !yield(struct{}{}) {
				panic(abandoned{})
			}
			return *answer
		})
	})
	c := &coroutine{next, answer}
	runtime.AddCleanup(c, func(stop func()) { stop() }, stop)
	return unsafe.Pointer(c)
}

// resume answers the callback's last call, and reports whether there is another.
func resume(at unsafe.Pointer, answer bool) bool {
	c := (*coroutine)(at)
	*c.answer = answer
	_, more := c.next()
	runtime.KeepAlive(c)
	return more
}
