// Takes an Input with embedded and self-decoding fields.
package input_custom_decode

import (
	"context"
	"encoding/json"
	"fmt"
	"net/netip"
	"strings"
)

type CSV []string

func (c *CSV) UnmarshalText(b []byte) error { *c = strings.Split(string(b), ","); return nil }

type meta struct {
	ID int64 `json:"id,string"`
}
type Input struct {
	meta
	CSV CSV                     `json:"csv"`
	At  map[netip.Addr][3]uint8 `json:"at"`
	Raw json.RawMessage         `json:"raw"`
	Opt **int                   `json:"opt"`
}

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	var raw []int
	json.Unmarshal(in.Raw, &raw)
	p(in.ID, fmt.Sprintf("%#v %+v", in.CSV, in.meta), in.At, raw, in.Opt == nil)
	return out, nil
}
