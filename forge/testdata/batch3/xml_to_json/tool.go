// Converts XML into nested maps using the token stream.
package xml_to_json

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// the XML document
	XML string `json:"xml"`
}

type element map[string][]any

func Run(ctx context.Context, in Input) (element, error) {
	dec := xml.NewDecoder(strings.NewReader(in.XML))
	stack := []element{{}}
	for {
		tok, err := dec.Token()
		if errors.Is(err, io.EOF) {
			return stack[0], nil
		} else if err != nil {
			return nil, err
		}
		top := stack[len(stack)-1]
		switch t := tok.(type) {
		case xml.StartElement:
			e := element{}
			for _, a := range t.Attr {
				e["@"+a.Name.Local] = []any{a.Value}
			}
			top[t.Name.Local] = append(top[t.Name.Local], e)
			stack = append(stack, e)
		case xml.EndElement:
			stack = stack[:len(stack)-1]
		case xml.CharData:
			top["#text"] = append(top["#text"], string(t))
		case xml.Comment, xml.ProcInst:
			top["#skipped"] = append(top["#skipped"], fmt.Sprintf("%T", t))
		}
	}
}
