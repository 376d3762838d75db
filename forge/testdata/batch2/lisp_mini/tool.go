// Evaluates a tiny Lisp with closures.
package lisp_mini

import (
	"context"
	"strconv"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// one or more forms
	Source string `json:"source"`
}

type env struct {
	vars map[string]any
	up   *env
}

type proc func(...any) any

func read(toks *[]string) any {
	t := (*toks)[0]
	*toks = (*toks)[1:]
	if n, err := strconv.Atoi(t); err == nil {
		return n
	} else if t != "(" {
		return t
	}

	var form []any
	for (*toks)[0] != ")" {
		form = append(form, read(toks))
	}
	*toks = (*toks)[1:]
	return form
}

func (e *env) eval(x any) any {
	switch x := x.(type) {
	case string:
		if v, ok := e.vars[x]; ok {
			return v
		}
		return e.up.eval(x)
	case []any:
		switch x[0] {
		case "def":
			e.vars[x[1].(string)] = e.eval(x[2])
			return x[1]
		case "if":
			if e.eval(x[1]) == true {
				return e.eval(x[2])
			}
			return e.eval(x[3])
		case "fn":
			return proc(func(args ...any) any {
				inner := &env{map[string]any{}, e}
				for i, p := range x[1].([]any) {
					inner.vars[p.(string)] = args[i]
				}
				return inner.eval(x[2])
			})
		}

		var args []any
		for _, a := range x[1:] {
			args = append(args, e.eval(a))
		}
		return e.eval(x[0]).(proc)(args...)
	}
	return x
}

func Run(ctx context.Context, in Input) ([]any, error) {
	g := &env{vars: map[string]any{
		"*": proc(func(a ...any) any { return a[0].(int) * a[1].(int) }),
		"-": proc(func(a ...any) any { return a[0].(int) - a[1].(int) }),
		"<": proc(func(a ...any) any { return a[0].(int) < a[1].(int) }),
	}}
	toks := strings.Fields(strings.NewReplacer("(", " ( ", ")", " ) ").Replace(in.Source))

	var out []any
	for len(toks) > 0 {
		out = append(out, g.eval(read(&toks)))
	}
	return out, nil
}
