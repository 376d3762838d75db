// Marshals maps whose keys implement the text interfaces.
package text_keys

import (
	"context"
	"encoding/json"
	"fmt"
)

type Input struct{ N int }

type Pt struct{ X, Y int }

func (k Pt) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%d_%d", k.X, k.Y), nil }
func (k *Pt) UnmarshalText(b []byte) error {
	_, e := fmt.Sscanf(string(b), "%d_%d", &k.X, &k.Y)
	return e
}

type S string

func (S) MarshalText() ([]byte, error) { return []byte("text"), nil }

type I int

func (i I) MarshalText() ([]byte, error) { return []byte{'z' - byte(i)}, nil }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	b, err := json.Marshal([]any{map[Pt]Pt{{10, 1}: {}, {2, 1}: {1, 1}}, map[S]S{"k": "v"}, map[I]int{1: 1, 2: 2}})
	p(string(b), err)
	var m map[Pt][]*Pt
	err = json.Unmarshal([]byte(`{"1_2":[null],"0_5":[]}`), &m)
	p(err, fmt.Sprintf("%#v", m))
	_, err = json.Marshal(map[Input]int{{}: 1})
	p(err)
	return out, nil
}
