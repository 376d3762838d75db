// Lets XML take element names from types and attributes from methods.
package xml_attr_names

import (
	"context"
	"encoding/xml"
	"fmt"
)

type Input struct{ N int }

type Flag bool

func (f Flag) MarshalXMLAttr(n xml.Name) (xml.Attr, error) {
	return xml.Attr{Name: n, Value: fmt.Sprintf("is-%t", bool(f))}, nil
}
func (f *Flag) UnmarshalXMLAttr(a xml.Attr) error { *f = a.Value == "is-true"; return nil }

type base struct {
	ID int `xml:"id,attr"`
}
type Item struct {
	base
	On   Flag     `xml:"on,attr"`
	Tags []string `xml:"tags>t"`
}
type Gen[T any] struct{ V T }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	b, err := xml.Marshal([]any{Item{base{in.N}, true, []string{"a", "<"}}, Gen[int]{1}, Flag(true)})
	p(string(b), err)
	var it Item
	err = xml.Unmarshal(b, &it)
	p(err, fmt.Sprintf("%+v", it))
	return out, nil
}
