// Reaches a user WriterTo through library wrappers.
package writer_to_wrapped

import (
	"context"
	"fmt"
	"io"
	"strings"
)

type Input struct{ N int }

type Src struct{ log *[]string }

func (s Src) Read(b []byte) (int, error) {
	*s.log = append(*s.log, "read")
	return copy(b, "r"), io.EOF
}
func (s Src) WriteTo(w io.Writer) (int64, error) {
	*s.log = append(*s.log, "writeto")
	n, err := io.WriteString(w, "w")
	return int64(n), err
}

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	var calls []string
	s := Src{&calls}
	for _, r := range []io.Reader{s, &s, io.NopCloser(s), io.MultiReader(s, s), io.LimitReader(s, 5), struct{ io.Reader }{s}, struct{ Src }{s}} {
		var sb strings.Builder
		calls = nil
		n, err := io.Copy(&sb, r)
		p(n, err, sb.String(), calls)
	}
	return out, nil
}
