// Calls user methods, func fields and iterators from a template.
package template_methods

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"text/template"
)

type Input struct{ N int }

type Money int

func (m Money) String() string    { return fmt.Sprintf("$%d", int(m)) }
func (m Money) Times(n int) Money { return m * Money(n) }

type Cart struct {
	Money
	Fn     func(int) int
	hidden int
}

func (c *Cart) All() iter.Seq[Money] { return slices.Values([]Money{1, c.Money}) }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	c := Cart{Money(in.N), func(i int) int { return -i }, 1}
	fm := template.FuncMap{"half": func(m Money) fmt.Stringer { return m / 2 }}
	for _, s := range []string{"{{.Times 4 | half}} {{call .Fn 2}} {{.}}", "{{range .All}}{{.}};{{end}}", "{{.hidden}}"} {
		for _, d := range []any{c, &c} {
			var b strings.Builder
			err := template.Must(template.New("t").Funcs(fm).Parse(s)).Execute(&b, d)
			p(b.String(), err != nil)
		}
	}
	return out, nil
}
