// Takes an Input that decodes itself and keeps hidden state.
package input_unmarshaler

import (
	"context"
	"encoding/json"
	"fmt"
	"time"
)

type Input struct {
	Name string    `json:"name"`
	Big  uint64    `json:"big"`
	Any  any       `json:"any"`
	Data []byte    `json:"data"`
	When time.Time `json:"when"`
	Def  int       `json:"def,omitempty"`
	seen bool
}

func (i *Input) UnmarshalJSON(b []byte) error {
	type raw Input
	*i = Input{Def: 7, seen: true}
	return json.Unmarshal(b, (*raw)(i))
}

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	p(in.Name, in.Big, fmt.Sprintf("%#v", in.Any), string(in.Data), in.When.UTC(), in.Def, in.seen)
	return out, nil
}
