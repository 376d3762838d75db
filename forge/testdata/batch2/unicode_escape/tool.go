// Describes the characters of a string in several encodings.
package unicode_escape

import (
	"context"
	"encoding/hex"
	"fmt"
	"strconv"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Input is the tool's arguments.
type Input struct {
	// text to inspect
	Text string `json:"text"`
}

type Char struct {
	Offset             int
	Code, UTF8, JS, Go string
	Tags               []string `json:",omitempty"`
}

var classes = []struct {
	name  string
	table *unicode.RangeTable
}{
	{"latin", unicode.Latin},
	{"symbol", unicode.S},
	{"control", unicode.Cc},
}

func Run(ctx context.Context, in Input) ([]Char, error) {

	var out []Char
	for i, r := range in.Text {
		c := Char{Offset: i, Code: fmt.Sprintf("%U", r), UTF8: hex.EncodeToString(utf8.AppendRune(nil, r)), Go: strconv.QuoteRuneToASCII(r)}
		for _, u := range utf16.Encode([]rune{r}) {
			c.JS += fmt.Sprintf(`\u%04X`, u)
		}
		for _, cl := range classes {
			if unicode.Is(cl.table, r) {
				c.Tags = append(c.Tags, cl.name)
			}
		}
		out = append(out, c)
	}
	return out, nil
}
