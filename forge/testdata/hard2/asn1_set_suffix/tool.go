// Lets ASN.1 read type names, tags and exact library types.
package asn1_set_suffix

import (
	"context"
	"encoding/asn1"
	"fmt"
)

type Input struct{ N int }

type IntSET []int
type Ints []int
type MyEnum asn1.Enumerated
type Rec struct {
	A IntSET
	B Ints
	E asn1.Enumerated
	M MyEnum
	O int `asn1:"optional,explicit,tag:2"`
}

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	b, err := asn1.Marshal(Rec{IntSET{2, 1}, Ints{2, 1}, 1, 1, in.N})
	p(fmt.Sprintf("%x", b), err)
	var r Rec
	rest, err := asn1.Unmarshal(b, &r)
	p(rest, err, fmt.Sprintf("%+v", r))
	return out, nil
}
