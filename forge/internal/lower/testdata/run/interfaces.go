package fixture

import (
	"bytes"
	"container/heap"
	"errors"
	"fmt"
	"io"
	"sort"
	"strings"
	"sync"
	"time"
)

type shape interface {
	area() float64
	fmt.Stringer
}
type twin interface {
	area() float64
	String() string
}
type square struct{ side float64 }
type ring struct{ p *float64 }
type scale func(float64) float64
type names map[string]int
type id int
type wrapped struct {
	shape
	*strings.Builder
	sync.Mutex
}

func (s square) area() float64   { return s.side * s.side }
func (s square) String() string  { return "square" }
func (s *square) grow(f float64) { s.side *= f }
func (r ring) area() float64     { return *r.p }
func (r ring) String() string    { return "ring" }
func (f scale) area() float64    { return f(2) }
func (f scale) String() string   { return "scale" }
func (n names) area() float64    { return float64(len(n)) }
func (n names) String() string   { return "names" }
func (*wrapped) String() string  { return "wrapped" }

func (i id) Many(a, b, c, d, e, f, g, h, j, k int, s string, x float32, arr [3]int, rest ...string) (string, [2]int, error) {
	return fmt.Sprint(i, a, k, s, x, arr, rest), [2]int{b, j}, nil
}

func caseDispatch() {
	sq := square{2}
	for _, s := range []shape{sq, &sq, ring{new(1.5)}, &ring{new(2.5)}, scale(func(f float64) float64 { return -f }), names{"a": 1}, &wrapped{shape: sq}} {
		_, grows := s.(interface{ grow(float64) })
		say(s, s.area(), shape.area(s), grows, fmt.Sprintf("%T", s), twin(s).area())
	}
	var m interface {
		Many(int, int, int, int, int, int, int, int, int, int, string, float32, [3]int, ...string) (string, [2]int, error)
	} = id(7)
	say(m.Many(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, "s", 1.5, [3]int{1, 2, 3}, "x", "y"))
	bound, grow := sq.area, (*square).grow
	grow(&sq, 2)
	say(bound(), sq.area(), square.area(sq), (*square).area(&sq))
	w := &wrapped{Builder: new(strings.Builder)}
	fmt.Fprint(w, "through")
	sync.Locker(w).Lock()
	say(w.Builder.String(), w.TryLock(), struct{ square }{sq}, struct{ time.Duration }{5})
}

type codeError struct{ code int }
type multi []error

func (e *codeError) Error() string       { return fmt.Sprint("code ", e.code) }
func (e *codeError) Is(other error) bool { return other == io.EOF }
func (m multi) Error() string            { return "multi" }
func (m multi) Unwrap() []error          { return m }

func caseIdentity() {
	var none *codeError
	var err error = none
	var s, t = shape(square{1}), twin(square{1})
	say(err == nil, err == none, err, s == t, any(s) == t, s == square{1}, any(id(1)) == 1, any(shape(nil)) == nil)
	for _, v := range []any{nil, 1, id(1), "s", square{}, err, []id{1}, []int{1}, func() {}, struct{}{}, time.Second, map[string]any{}} {
		switch v := v.(type) {
		case nil, string:
			say("nil or string", v)
		case int:
			say("int", v+1)
		case id:
			say("id", v+2)
		case shape:
			say("shape", v.area())
		case error, fmt.Stringer:
			say("printable", v)
		case []id, struct{}, map[string]any:
			say("composite", v)
		default:
			say(fmt.Sprintf("%T", v))
		}
	}
}

func caseErrors() {
	err := fmt.Errorf("a: %w", multi{io.ErrClosedPipe, &codeError{4}})
	var target *codeError
	var asInterface interface{ Is(error) bool }
	found, ok := errors.AsType[multi](err)
	say(errors.As(err, &target), target, errors.As(err, &asInterface), errors.Is(err, io.EOF), errors.Is(err, multi{}), len(found), ok)
}

type ints []int

func (h ints) Len() int           { return len(h) }
func (h ints) Less(i, j int) bool { return h[i] < h[j] }
func (h ints) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *ints) Push(x any)        { *h = append(*h, x.(int)) }
func (h *ints) Pop() any          { x := (*h)[len(*h)-1]; *h = (*h)[:len(*h)-1]; return x }

type source struct{ io.Reader }

func (source) WriteTo(w io.Writer) (int64, error) { io.WriteString(w, "shortcut"); return 8, nil }

func caseLibraryCallsBack() {
	h := &ints{5, 2, 8}
	heap.Init(h)
	heap.Push(h, 1)
	say(heap.Pop(h), heap.Pop(h))
	sort.Sort(sort.Reverse(h))
	var a, b bytes.Buffer
	io.Copy(io.MultiWriter(&a, &b), source{strings.NewReader("long way")})
	say(*h, &a, b.Len())
}
