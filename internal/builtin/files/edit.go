package files

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mentask-go/mentask/internal/limits"
)

type editInput struct {
	Path     string `json:"path"`
	Old      string `json:"old_string"`
	New      string `json:"new_string"`
	All      bool   `json:"replace_all,omitempty"`
	Encoding string `json:"encoding,omitempty"`
}

func (in editInput) path() string { return in.Path }

func (in editInput) encoding() string { return in.Encoding }

func (in editInput) rewrite(f *Files, _ string, c *change) error {
	switch {
	case in.Old == "" && c.doc.text == "":
		c.text, c.summary = in.New, fmt.Sprintf("Wrote %s (%s).", c.name, count(countLines(in.New), "line"))
		return nil
	case c.info == nil:
		return c.missing
	case in.Old == "":
		return errors.New("old_string is empty: give the text to replace. To add text, replace a line next to it with both")
	case c.doc.undeclared && !isASCII(in.Old+in.New):
		return fmt.Errorf("%s was not changed: it is not UTF-8, so keep old_string and new_string to ASCII, or %s", c.name, encodingAdvice)
	}
	v := newView(c.doc.text)
	changes, loose, err := in.find(f, v.text)
	if err == nil && c.doc.undeclared {
		err = splitsCharacter(v.text, changes)
	}
	if err != nil {
		return fmt.Errorf("%s was not changed: %w", c.name, err)
	}
	c.text = v.apply(changes)
	c.summary = fmt.Sprintf("Edited %s at line %s.", c.name, lineNumbers(v.text, changes))
	if len(changes) > 1 {
		c.summary = fmt.Sprintf("Edited %s in %d places, at lines %s.", c.name, len(changes), lineNumbers(v.text, changes))
	}
	if loose {
		c.summary += " old_string matched only when indentation was ignored; the file's own tabs and spaces were kept."
	}
	return nil
}

// find returns the replacements, and whether white space had to be ignored.
func (in editInput) find(f *Files, text string) (changes []replacement, loose bool, err error) {
	if strings.Contains(in.Old, "\r\n") {
		in.Old, in.New = withLF(in.Old), withLF(in.New)
	}
	if in.Old == in.New {
		return nil, false, errors.New("old_string and new_string are the same, line endings aside")
	}
	if in.Old, err = f.unmask(text, in.Old); err != nil {
		return nil, false, err
	}
	if in.New, err = f.unmask(text, in.New); err != nil {
		return nil, false, err
	}
	if n := strings.Count(text, in.Old); in.All && n*(len(in.New)-len(in.Old)) > limits.EditBytes {
		return nil, false, fmt.Errorf("replacing %d matches would add over %d MiB", n, limits.EditBytes>>20)
	}
	if changes = in.exact(text); len(changes) == 0 {
		changes, loose = matchLoosely(text, in.Old, in.New), true
	}
	switch {
	case len(changes) == 0:
		return nil, false, in.notFoundError(f.opts.Scrub(text))
	case len(changes) > 1 && (loose || !in.All):
		advice := "add lines around it to pick one, or set replace_all"
		if loose {
			advice = "it does so only when indentation is ignored, so copy it exactly, with lines around it"
		}
		times := strconv.Itoa(len(changes))
		if len(changes) > listedLines {
			times = fmt.Sprint("over ", listedLines)
		}
		return nil, false, fmt.Errorf("old_string matches %s times, at lines %s; %s", times, lineNumbers(text, changes), advice)
	}
	return changes, loose, nil
}

func (in editInput) exact(text string) (changes []replacement) {
	for at := 0; ; {
		i := strings.Index(text[at:], in.Old)
		if i < 0 || !in.All && len(changes) > listedLines {
			return changes
		}
		changes = append(changes, replacement{at + i, at + i + len(in.Old), in.New})
		// Matches that overlap make a single replacement just as ambiguous.
		if at += i + 1; in.All {
			at += len(in.Old) - 1
		}
	}
}

const listedLines = 10

func lineNumbers(text string, changes []replacement) string {
	var numbers []string
	line, at := 1, 0
	for i, c := range changes {
		if i == listedLines {
			numbers = append(numbers, "…")
			break
		}
		line, at = line+strings.Count(text[at:c.start], "\n"), c.start
		numbers = append(numbers, strconv.Itoa(line))
	}
	return strings.Join(slices.Compact(numbers), ", ")
}
