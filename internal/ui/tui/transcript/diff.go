package transcript

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/internal/ui/tui/theme"
)

// The kinds of row in a diff, beside '+', '-' and ' '.
const (
	fileRow  = 'f'
	gapRow   = '@'
	otherRow = '?'
)

type diffRow struct {
	kind   byte
	number int
	text   string
}

// parseDiff reads a unified diff. It counts each hunk's lines, so that a changed
// line that looks like a header is never taken for one.
func parseDiff(diff string) []diffRow {
	var rows []diffRow
	var h hunk
	var oldName string
	for line := range strings.Lines(diff) {
		line = strings.TrimSuffix(line, "\n")
		row := diffRow{kind: otherRow, text: line}
		switch {
		case h.take(&row):
		case strings.HasPrefix(line, "--- "):
			oldName = strings.TrimPrefix(line[4:], "a/")
			continue
		case line == "+++ /dev/null":
			row = diffRow{kind: fileRow, text: oldName + " (deleted)"}
		case strings.HasPrefix(line, "+++ "):
			row = diffRow{kind: fileRow, text: strings.TrimPrefix(line[4:], "b/")}
		case h.open(line):
			if row.kind = gapRow; len(rows) == 0 || rows[len(rows)-1].kind == fileRow {
				continue
			}
		}
		rows = append(rows, row)
	}
	// Show carriage returns only if some lines have none.
	if !slices.ContainsFunc(rows, func(r diffRow) bool { return r.number > 0 && !strings.HasSuffix(r.text, "\r") }) {
		for i := range rows {
			rows[i].text = strings.TrimSuffix(rows[i].text, "\r")
		}
	}
	return rows
}

// hunk holds the next line number on each side of a diff, and how many lines are left
// there.
type hunk struct{ old, oldLeft, new, newLeft int }

func (h *hunk) open(line string) bool {
	fields := strings.Fields(line)
	if len(fields) < 3 || fields[0] != "@@" {
		return false
	}
	h.old, h.oldLeft = hunkRange(fields[1])
	h.new, h.newLeft = hunkRange(fields[2])
	return true
}

func hunkRange(field string) (start, count int) {
	from, length, found := strings.Cut(field[1:], ",")
	start, _ = strconv.Atoi(from)
	if count, _ = strconv.Atoi(length); !found {
		count = 1
	}
	return start, count
}

// take fills in row if it is a line of the hunk.
func (h *hunk) take(row *diffRow) bool {
	if h.oldLeft <= 0 && h.newLeft <= 0 || row.text == "" || !strings.ContainsAny(row.text[:1], "+- ") {
		return false
	}
	row.kind, row.text = row.text[0], row.text[1:]
	if row.kind != '+' {
		row.number, h.old, h.oldLeft = h.old, h.old+1, h.oldLeft-1
	}
	if row.kind != '-' {
		row.number, h.new, h.newLeft = h.new, h.new+1, h.newLeft-1
	}
	return true
}

func countChanges(diff string) (added, removed int) {
	for _, row := range parseDiff(diff) {
		switch row.kind {
		case '+':
			added++
		case '-':
			removed++
		}
	}
	return added, removed
}

func (t *Transcript) changes(added, removed int) string {
	var parts []string
	if added > 0 {
		parts = append(parts, t.Theme.Good.Render(fmt.Sprint("+", added)))
	}
	if removed > 0 {
		parts = append(parts, t.Theme.Bad.Render(fmt.Sprint("-", removed)))
	}
	return strings.Join(parts, " ")
}

// Diff shows a unified diff whole.
func (t *Transcript) Diff(diff string) { t.Print(t.wholeDiff(diff)...) }

// DiffSummary lists the files of a unified diff, each with its count of lines.
func (t *Transcript) DiffSummary(diff string) {
	type file struct {
		name           string
		added, removed int
	}
	var files []*file
	for _, row := range parseDiff(diff) {
		switch last := len(files) - 1; {
		case row.kind == fileRow && (last < 0 || files[last].name != row.text),
			row.kind == otherRow && !strings.HasPrefix(row.text, `\`): // a binary file, or a change of mode
			files = append(files, &file{name: row.text})
		case row.kind == '+' && last >= 0:
			files[last].added++
		case row.kind == '-' && last >= 0:
			files[last].removed++
		}
	}
	rows := []string{t.Theme.Bold.Render(Count(len(files), "file")+" changed") + "  " + t.changes(countChanges(diff))}
	for _, f := range files {
		rows = append(rows, "  "+termtext.Line(f.name)+"  "+t.changes(f.added, f.removed))
	}
	t.Print(rows...)
}

func (t *Transcript) wholeDiff(diff string) []string {
	var rows []string
	for _, row := range parseDiff(diff) {
		rows = append(rows, t.diffRow(row))
	}
	return rows
}

// compactDiff shows the start of a call's changes, with one line of context.
func (t *Transcript) compactDiff(c *Call) []string {
	var kept []diffRow
	all := parseDiff(c.result.Diff)
	changed := func(i int) bool { return i >= 0 && i < len(all) && (all[i].kind == '+' || all[i].kind == '-') }
	for i, row := range all {
		switch {
		case row.kind == fileRow && c.args["path"] != nil: // the headline names it
		case row.kind != ' ' || changed(i-1) || changed(i+1):
			kept = append(kept, row)
		}
	}
	var rows []string
	for _, row := range kept[:min(len(kept), limits.DiffLines)] {
		rows = append(rows, theme.Fit(t.diffRow(row), t.Width-1))
	}
	if len(kept) > len(rows) {
		rows = append(rows, t.more(c, len(kept)-len(rows)))
	}
	return rows
}

func (t *Transcript) diffRow(row diffRow) string {
	text := theme.Untab(termtext.Reveal(row.text))
	style := t.Theme.Dim
	switch row.kind {
	case fileRow:
		return "  " + t.Theme.Bold.Render(text)
	case gapRow:
		return style.Render("     ⋮")
	case otherRow:
		return style.Render("  " + text)
	case '+':
		style = t.Theme.Good
	case '-':
		style = t.Theme.Bad
	}
	return t.Theme.Dim.Render(fmt.Sprintf("%6d ", row.number)) + style.Render(strings.TrimRight(string(row.kind)+" "+text, " "))
}
