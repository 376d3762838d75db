// Carries user panic values through library frames.
package panic_through_library

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"sort"
	"strconv"
	"sync"
	"text/template"
)

type Input struct{ N int }

type Stop struct{ At int }

func (s Stop) Error() string { return fmt.Sprintf("stop%d", s.At) }

type J struct{}

func (J) MarshalJSON() ([]byte, error) { panic(Stop{2}) }

type N struct{ q *int }

func (n N) String() string { return strconv.Itoa(*n.q) }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	try := func(f func()) { defer func() { s, ok := recover().(Stop); p(s, ok) }(); f() }
	try(func() { sort.Slice([]int{1, 2}, func(i, j int) bool { panic(Stop{1}) }) })
	try(func() { json.Marshal([]J{{}}) })
	try(func() { reflect.ValueOf(func() { panic(Stop{3}) }).Call(nil) })
	once := sync.OnceFunc(func() { panic(Stop{4}) })
	try(once)
	try(once)
	t := template.Must(template.New("").Funcs(map[string]any{"f": func() int { panic(Stop{5}) }}).Parse("{{f}}"))
	p(errors.AsType[Stop](t.Execute(io.Discard, nil)))
	p(N{})
	return out, nil
}
