// Shows that io.Copy prefers a promoted ReadFrom to an overriding Write.
package embedded_buffer_copy

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"
)

type Input struct{ N int }

type Up struct {
	bytes.Buffer
	calls int
}

func (u *Up) Write(b []byte) (int, error) { u.calls++; return u.Buffer.Write(bytes.ToUpper(b)) }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	var u Up
	io.Copy(&u, struct{ io.Reader }{strings.NewReader("a")})
	p(u.String(), u.calls)
	io.WriteString(&u, "b")
	fmt.Fprint(&u, "c")
	io.Copy(struct{ io.Writer }{&u}, strings.NewReader("d"))
	p(&u, u.calls)
	_, ok := any(u).(io.Writer)
	p(ok)
	return out, nil
}
