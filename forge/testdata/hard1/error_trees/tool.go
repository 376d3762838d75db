// Walks error trees with custom Is, As and Unwrap methods.
package error_trees

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
)

type Input struct{ N int }

type Multi []error

func (m Multi) Error() string   { return fmt.Sprintf("multi%d", len(m)) }
func (m Multi) Unwrap() []error { return m }

type Code int

func (c Code) Error() string   { return fmt.Sprintf("code%d", int(c)) }
func (c Code) Is(t error) bool { return c == 404 && t == fs.ErrNotExist }
func (c Code) Timeout() bool   { return c == 408 }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	e := fmt.Errorf("%w + %w", Multi{io.EOF, Multi{Code(408)}}, Code(404))
	var c Code
	var m Multi
	var t interface{ Timeout() bool }
	p(e, errors.Is(e, fs.ErrNotExist), errors.Is(e, Multi{}), errors.Is(e, Code(408)), errors.Unwrap(e))
	a, b, d := errors.As(e, &c), errors.As(e, &m), errors.As(e, &t)
	p(a, b, d, c, m, t.Timeout())
	p(errors.AsType[Code](e))
	p(errors.AsType[*fs.PathError](e))
	p((&url.Error{Err: Code(408)}).Timeout())
	return out, nil
}
