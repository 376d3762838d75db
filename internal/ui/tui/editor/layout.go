package editor

import (
	"strings"

	"github.com/mentask-go/mentask/internal/ui/tui/theme"
)

// span is the part of the draft on one row.
type span struct{ from, to int }

// View is the part of a draft that is on screen.
type View struct {
	Rows []string
	// X and Y are the caret's cell within Rows.
	X, Y int
	// Cut is set when the draft has more rows than these.
	Cut bool
}

// View lays out at most height rows around the caret.
func (e *Editor) View(height int) View {
	rows, y := e.layout(height)
	top := max(min(y-height/2, len(rows)-height), 0)
	shown := rows[top:min(top+height, len(rows))]
	v := View{
		X: e.cells(e.text[rows[y].from:e.caret]), Y: y - top,
		Cut: shown[0].from > 0 || shown[len(shown)-1].to < len(e.text),
	}
	for _, row := range shown {
		v.Rows = append(v.Rows, theme.Untab(e.text[row.from:row.to]))
	}
	return v
}

// layout wraps only the lines within reach lines of the caret, so that a huge paste
// costs no more than a small one. It returns their rows, and the caret's among them.
func (e *Editor) layout(reach int) (rows []span, y int) {
	from, to := e.lineStart(e.caret), e.lineEnd(e.caret)
	for range reach {
		from, to = e.lineStart(max(from-1, 0)), e.lineEnd(min(to+1, len(e.text)))
	}
	for line := range strings.SplitSeq(e.text[from:to], "\n") {
		rows = e.wrap(rows, from, from+len(line))
		from += len(line) + 1
	}
	for i, row := range rows {
		if row.from <= e.caret {
			y = i
		}
	}
	return rows, y
}

// wrap appends the rows of one line, broken after a space where there is one.
// The last cell of a row is kept for the caret.
func (e *Editor) wrap(rows []span, from, to int) []span {
	room := max(e.Width-1, 4)
	used, afterSpace := 0, from
	for at := from; at < to; {
		g := firstGrapheme(e.text[at:to])
		if used += e.cells(g); used > room && at > from {
			if afterSpace > from {
				at = afterSpace
			}
			rows = append(rows, span{from, at})
			from, used = at, 0
			continue
		}
		if at += len(g); g == " " {
			afterSpace = at
		}
	}
	return append(rows, span{from, to})
}

func (e *Editor) cells(s string) int { return e.Method.StringWidth(theme.Untab(s)) }

// moveRow moves the caret up or down, to the nearest column.
func (e *Editor) moveRow(by int) bool {
	rows, y := e.layout(1)
	if y+by < 0 || y+by >= len(rows) {
		return false
	}
	column, target := e.cells(e.text[rows[y].from:e.caret]), rows[y+by]
	wrapped := target.to < e.lineEnd(target.from)
	for e.caret = target.from; e.caret < target.to; {
		next := e.nextGrapheme()
		// The end of a wrapped row is drawn at the start of the next.
		if e.cells(e.text[target.from:next]) > column || wrapped && next == target.to {
			break
		}
		e.caret = next
	}
	return true
}
