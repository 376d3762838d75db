// Passes unnamed structs with promoted methods to the library.
package anon_struct_methods

import (
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"sync"
)

type Input struct{ N int }

type Cl func() error

func (c Cl) Close() error { return c() }

type Name string

func (n *Name) String() string { return "name:" + string(*n) }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	var rc io.ReadCloser = struct {
		io.Reader
		Cl
	}{strings.NewReader("hi"), func() error { return io.ErrClosedPipe }}
	b, _ := io.ReadAll(rc)
	v := struct {
		Name
		sync.Mutex
	}{Name: "n"}
	p(string(b), rc.Close(), &v, fmt.Sprintf("%T", rc), reflect.TypeOf(&v).NumMethod())
	e := struct{ error }{io.EOF}
	p(e, errors.Is(e, io.EOF), error(e) == error(struct{ error }{io.EOF}), struct{ Cl }.Close(struct{ Cl }{func() error { return nil }}))
	return out, nil
}
