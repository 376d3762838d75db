// Decodes JSON into prefilled interfaces and reports typed errors.
package json_into_interfaces

import (
	"context"
	"encoding/json"
	"fmt"
)

type Input struct{ N int }

type Shape interface{ Area() int }
type Sq struct{ S int }

func (s *Sq) Area() int { return s.S * s.S }

type hid struct{ H int }
type Doc struct {
	Shape Shape
	Any   any
	None  Shape
	*hid
}

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	d := Doc{Shape: &Sq{}, Any: &[]Sq{}}
	err := json.Unmarshal([]byte(`{"shape":{"s":3},"any":[{"S":2}]}`), &d)
	p(err, d.Shape.Area(), fmt.Sprintf("%#v", d.Any))
	for _, s := range []string{`{"None":{}}`, `{"H":1}`, `{"Shape":{"S":"x"}}`, `{"Shape":null}`} {
		p(json.Unmarshal([]byte(s), &d))
	}
	b, _ := json.Marshal(struct {
		Shape
		Doc
	}{&Sq{1}, d})
	p(d.Shape == nil, string(b))
	return out, nil
}
