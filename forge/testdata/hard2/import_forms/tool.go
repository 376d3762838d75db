// Uses dot, renamed and twice-imported packages.
package import_forms

import (
	"context"
	"fmt"
)

import (
	_ "embed"
	. "math"
	. "strings"
	str "strings"
	len2 "unicode/utf8"
)

type Input struct{ N int }
type B struct{ Builder }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	var b B
	b.WriteString(ToUpper("é"))
	var same *str.Builder = &b.Builder
	p(same, len2.RuneCountInString(b.String()), MaxInt8, Sqrt(4), fmt.Sprintf("%T", Pi))
	Pi := 3
	p(Pi, NewReplacer("a", "b").Replace("aa"))
	return out, nil
}
