// Escapes user types and typed strings in html/template.
package html_template_types

import (
	"context"
	"fmt"
	"html/template"
	"strings"
)

type Input struct{ N int }

type Mine template.HTML
type Safe = template.HTML
type J struct{ N int }

func (j *J) MarshalJSON() ([]byte, error) { return []byte(`"j"`), nil }
func (j *J) String() string               { return "<j>" }

type Pg[T any] struct{ V T }

func (g Pg[T]) Get() (T, error) { return g.V, nil }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	t := template.Must(template.New("").Parse(`{{.Get}}<script>{{.V}}</script>`))
	for _, d := range []any{Pg[Mine]{"<b>"}, Pg[Safe]{"<b>"}, Pg[*J]{&J{}}, &Pg[J]{}, Pg[error]{}} {
		var b strings.Builder
		err := t.Execute(&b, d)
		p(b.String(), err)
	}
	return out, nil
}
