// Rebinds func variables while they are being used.
package func_values_state

import (
	"context"
	"fmt"
	"reflect"
)

type Input struct{ N int }

type State func(byte) State
type Obj struct{ Do func(*Obj) int }

var global = func() int { return 1 }

func a(c byte) State {
	if c == 'b' {
		return b
	}
	return a
}
func b(byte) State { return nil }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	n := 0
	for s := State(a); s != nil; n++ {
		s = s("aabx"[n])
	}
	old := global
	global = func() int { return old() + 10 }
	o := Obj{func(o *Obj) int { o.Do = func(*Obj) int { return 2 }; return 1 }}
	first := o.Do(&o)
	fs := []func() int{old, global, nil}
	fs[0], fs[1] = fs[1], fs[0]
	defer func(f func() int) { p(f(), global()) }(global)
	global = old
	p(n, first, o.Do(&o), fs[0](), fs[1](), fs[2] == nil, reflect.ValueOf(fs[2]).IsNil())
	return out, nil
}
