// The generic type of package sql.
package fixture

import (
	"database/sql"
	"database/sql/driver"
	"time"
)

type level int8

func (l level) Value() (driver.Value, error) { return "level", nil }

func caseScan() {
	var n sql.Null[int]
	for _, src := range []any{int64(3), "4", "x", nil} {
		err := n.Scan(src)
		say(err, n)
	}
	var when sql.Null[time.Time]
	var scanner sql.Scanner = &when
	say(scanner.Scan(time.Unix(0, 0).UTC()))
	say(when.V.Year(), when.Valid)
}

func caseValue() {
	for _, v := range []driver.Valuer{sql.Null[int]{V: 1, Valid: true}, &sql.Null[string]{}, sql.Null[level]{Valid: true}, sql.Null[[]int]{Valid: true}} {
		say(v.Value())
	}
}
