// Marshals through local method-less copies in generic methods.
package json_alias_trick

import (
	"context"
	"encoding/json"
	"fmt"
	"time"
)

type Input struct{ N int }

type Env[T any] struct {
	Body T
	Kids []Env[T] `json:",omitempty"`
}

func (e Env[T]) MarshalJSON() ([]byte, error) {
	type plain Env[T]
	return json.Marshal(struct {
		Kind string
		plain
	}{fmt.Sprintf("%T", e.Body), plain(e)})
}
func (e *Env[T]) UnmarshalJSON(b []byte) error {
	type plain Env[T]
	return json.Unmarshal(b, &struct {
		*T2
		Body *T
		Kids *[]Env[T]
	}{nil, &(*plain)(e).Body, &e.Kids})
}

type T2 struct{ Unused int }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	b, err := json.Marshal(Env[time.Month]{2, []Env[time.Month]{{Body: 3}}})
	var back Env[float32]
	e2 := json.Unmarshal(b, &back)
	p(string(b), err, e2, fmt.Sprintf("%+v", back))
	return out, nil
}
