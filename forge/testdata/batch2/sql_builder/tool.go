// Builds a parameterised SQL condition from filters.
package sql_builder

import (
	"context"
	"fmt"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// table to query
	Table string `json:"table"`
	// wanted ids
	Ids []int `json:"ids"`
	// wanted roles
	Roles []string `json:"roles"`
	// lowest age, if any
	MinAge *int `json:"min_age"`
}

type builder struct {
	strings.Builder
	args []any
}

func (b *builder) bind(v any) *builder {
	b.args = append(b.args, v)
	fmt.Fprintf(b, "$%d", len(b.args))
	return b
}

type cond func(*builder)

func oneOf[T any](col string, vs ...T) cond {
	return func(b *builder) {
		b.WriteString(col + " IN (")
		for i, v := range vs {
			if i > 0 {
				b.WriteByte(',')
			}
			b.bind(v)
		}
		b.WriteRune(')')
	}
}

func join(op string, cs ...cond) cond {
	return func(b *builder) {
		b.WriteString("(")
		defer b.WriteString(")")
		for i, c := range cs {
			if i > 0 {
				b.WriteString(" " + op + " ")
			}
			c(b)
		}
	}
}

func Run(ctx context.Context, in Input) (map[string]any, error) {
	where := join("OR", oneOf("id", in.Ids...), oneOf("role", in.Roles...))
	if in.MinAge != nil {
		where = join("AND", where, func(b *builder) { b.WriteString("age >= "); b.bind(*in.MinAge) })
	}

	var b builder
	b.WriteString("SELECT * FROM " + in.Table + " WHERE ")
	where(&b)
	return map[string]any{"sql": b.String(), "args": b.args}, nil
}
