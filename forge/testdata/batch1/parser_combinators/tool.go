// Parses a nested integer list with combinators and doubles each number.
package parser_combinators

import (
	"context"
	"fmt"
	"strconv"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// a nested list
	Text string `json:"text"`
}

type Parser[T any] func(string) (T, string, bool)

func (p Parser[T]) Or(q Parser[T]) Parser[T] {
	return func(s string) (T, string, bool) {
		if v, rest, ok := p(s); ok {
			return v, rest, true
		}
		return q(s)
	}
}

func Convert[A, B any](p Parser[A], f func(A) B) Parser[B] {
	return func(s string) (b B, rest string, ok bool) {
		a, rest, ok := p(s)
		if ok {
			b = f(a)
		}
		return
	}
}

func Bracketed[T any](p *Parser[T]) Parser[[]T] {
	return func(s string) ([]T, string, bool) {
		s, ok := strings.CutPrefix(s, "[")
		if !ok {
			return nil, s, false
		}
		out := []T{}
		for {
			v, rest, ok := (*p)(s)
			if !ok {
				break
			}
			out, s = append(out, v), strings.TrimPrefix(rest, ",")
		}
		s, ok = strings.CutPrefix(s, "]")
		return out, s, ok
	}
}

func digits(s string) (string, string, bool) {
	rest := strings.TrimLeft(s, "0123456789")
	return s[:len(s)-len(rest)], rest, rest != s
}

func Run(ctx context.Context, in Input) (any, error) {

	var value Parser[any]
	number := Convert(digits, func(s string) any { n, _ := strconv.Atoi(s); return n * 2 })
	value = number.Or(Convert(Bracketed(&value), func(xs []any) any { return xs }))
	v, rest, ok := value(in.Text)
	if !ok || rest != "" {
		return nil, fmt.Errorf("stuck at %q", rest)
	}
	return v, nil
}
