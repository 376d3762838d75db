package files

import (
	"maps"
	"slices"
	"strings"
)

const spaceAndTab = " \t"

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, spaceAndTab))] }

// matchLoosely finds old as whole lines, ignoring the spaces and tabs at their ends,
// and indents each replacement as the file is indented there. It stops once there
// are more matches than an error would list.
func matchLoosely(text, old, replaced string) (changes []replacement) {
	body, ended := strings.CutSuffix(old, "\n")
	if strings.TrimSpace(body) == "" {
		return nil
	}
	want, lines := strings.Split(body, "\n"), strings.Split(text, "\n")
	// With the lines trimmed this is a search for a substring, which takes linear
	// time.
	bare, needle := trimmedLines(lines), trimmedLines(want)
	line, start := 0, 0
	for at := 0; len(changes) <= listedLines; at++ {
		i := strings.Index(bare[at:], needle)
		if i < 0 {
			break
		}
		for range strings.Count(bare[max(at-1, 0):at+i], "\n") {
			line, start = line+1, start+len(lines[line])+1
		}
		at += i
		have := lines[line : line+len(want)]
		indents, ok := pairIndents(want, have)
		if !ok {
			continue
		}
		c := replacement{start, start + len(strings.Join(have, "\n")), indents.reindent(replaced, want, have)}
		if ended && c.end < len(text) {
			c.end++
		} else if ended {
			c.text = strings.TrimSuffix(c.text, "\n") // the file ends without one, and stays so
		}
		changes = append(changes, c)
	}
	return changes
}

func trimmedLines(lines []string) string {
	var out strings.Builder
	out.WriteByte('\n')
	for _, line := range lines {
		out.WriteString(strings.Trim(line, spaceAndTab))
		out.WriteByte('\n')
	}
	return out.String()
}

// indentation translates the model's indents into the file's.
type indentation struct {
	known  map[string]string
	levels []string // the keys of known, the shallowest first
}

// pairIndents maps the indents of want to those of have. It fails if they nest
// differently: in Python or YAML that is different code.
func pairIndents(want, have []string) (indentation, bool) {
	in := indentation{known: map[string]string{}}
	for i, line := range want {
		if strings.Trim(line, spaceAndTab) == "" {
			continue
		}
		from, to := indentOf(line), indentOf(have[i])
		if earlier, ok := in.known[from]; ok && earlier != to {
			return in, false
		}
		in.known[from] = to
	}
	in.levels = slices.SortedFunc(maps.Keys(in.known), func(a, b string) int { return width(a) - width(b) })
	for i := 1; i < len(in.levels); i++ {
		if width(in.known[in.levels[i]]) <= width(in.known[in.levels[i-1]]) {
			return in, false
		}
	}
	return in, true
}

const tabWidth = 4

func width(indent string) int { return len(indent) + (tabWidth-1)*strings.Count(indent, "\t") }

func (in indentation) reindent(text string, want, have []string) string {
	same := map[string]string{}
	for i, line := range want {
		same[line] = have[i]
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if strings.Trim(line, spaceAndTab) == "" {
			continue
		}
		if original, ok := same[line]; ok {
			lines[i] = original
		} else {
			indent := indentOf(line)
			lines[i] = in.translate(indent) + line[len(indent):]
		}
	}
	return strings.Join(lines, "\n")
}

// translate converts an indent. One that old_string did not have keeps its distance
// from the nearest one that it had.
func (in indentation) translate(indent string) string {
	if to, ok := in.known[indent]; ok {
		return to
	}
	first, last := in.levels[0], in.levels[len(in.levels)-1]
	tabs := strings.Contains(in.known[last], "\t")
	if in.known[last] == "" {
		tabs = strings.Contains(indent, "\t")
	}
	if tabs && strings.Contains(indent, "\t") && !strings.Contains(last, "\t") {
		return indent // new_string is in the file's terms already
	}
	from, to := 1, 1 // the ratio of the model's columns to the file's
	if first != last {
		from, to = max(width(last)-width(first), 1), width(in.known[last])-width(in.known[first])
	} else if n := len(in.known[last]); tabs && n > 0 && last != "" && !strings.Contains(last, "\t") && len(last)%n == 0 {
		from, to = len(last), width(in.known[last])
	}
	near := first
	for _, level := range in.levels {
		if width(level) <= width(indent) {
			near = level
		}
	}
	columns := max(0, width(in.known[near])+(width(indent)-width(near))*to/from)
	if tabs {
		return strings.Repeat("\t", columns/tabWidth) + strings.Repeat(" ", columns%tabWidth)
	}
	return strings.Repeat(" ", columns)
}
