// Defines types from library types, dropping or keeping their methods.
package defined_from_library

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"
)

type Input struct{ N int }

type D time.Duration
type Buf bytes.Buffer
type RW bufio.ReadWriter
type Str fmt.Stringer
type HF http.HandlerFunc
type U url.URL

func (b *Buf) Len() int { return -(*bytes.Buffer)(b).Len() }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	b := (*Buf)(bytes.NewBufferString("abc"))
	_, w := any(b).(io.Writer)
	_, h := any(HF(nil)).(http.Handler)
	rw := RW{Reader: bufio.NewReader((*bytes.Buffer)(b))}
	p(D(5), b.Len(), w, h, Str(time.Duration(D(5))), fmt.Sprintf("%T", []Str{}))
	line, _ := io.ReadAll(rw)
	u := U{Scheme: "x", Path: "/p"}
	_, s := any(&u).(Str)
	p(string(line), s, (*url.URL)(&u))
	return out, nil
}
