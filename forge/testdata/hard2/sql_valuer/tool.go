// Converts user Valuers and Scanners without a database.
package sql_valuer

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
)

type Input struct{ N int }

type Tag struct{ s string }

func (t Tag) Value() (driver.Value, error) { return "v:" + t.s, nil }
func (t *Tag) Scan(x any) error            { t.s = fmt.Sprintf("%T", x); return nil }

type Small int8

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	for _, v := range []any{Tag{"a"}, (*Tag)(nil), Small(3), new(Small(4)), in} {
		p(driver.DefaultParameterConverter.ConvertValue(v))
	}
	var n sql.Null[Tag]
	var k sql.Null[Small]
	e1, e2 := n.Scan(int64(1)), k.Scan("12")
	p(e1, e2, n, k)
	p(n.Value())
	return out, nil
}
