package files

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// rewrite sets the new text of a change. A notebook is edited as the cells that a
// read shows, unless only its JSON has the text to replace, and it must stay valid.
func (f *Files) rewrite(session string, in changeInput, c *change) error {
	if !isNotebook(c.abs) {
		return in.rewrite(f, session, c)
	}
	nb, invalid := parseNotebook(c.doc.text)
	edit, isEdit := in.(editInput)
	if invalid == nil && isEdit && edit.Encoding == "" {
		if cells := nb.text(nil); strings.Contains(withLF(cells), edit.Old) || !strings.Contains(withLF(c.doc.text), edit.Old) {
			return f.editCells(edit, nb, cells, c)
		}
	}
	err := in.rewrite(f, session, c)
	if err != nil && invalid == nil && !isEdit {
		return fmt.Errorf("%w. A notebook counts as read only as JSON, with encoding utf-8", err)
	}
	// One that was broken before may take several edits to mend.
	if _, fault := parseNotebook(c.text); err == nil && fault != nil && (invalid == nil || c.doc.text == "") {
		return fmt.Errorf("%s was not changed: it would not be a valid notebook: %w", c.name, fault)
	}
	return err
}

// editedCell is a cell after an edit. Number is 0 for a new one.
type editedCell struct {
	number       int
	kind, source string
}

func (f *Files) editCells(in editInput, nb notebook, text string, c *change) error {
	if before, err := splitCells(text); err != nil || len(before) != len(nb.Cells) || c.doc.undeclared {
		return fmt.Errorf("%s cannot be edited as cells; give encoding utf-8 to edit its JSON", c.name)
	}
	asText := &change{target: c.target, info: c.info, doc: document{text: text}}
	if err := in.rewrite(f, "", asText); err != nil {
		return err
	}
	edited, err := splitCells(asText.text)
	if err != nil {
		return fmt.Errorf("%s was not changed: %w", c.name, err)
	}
	tree, err := hujson.Parse([]byte(c.doc.text))
	if err != nil {
		return err
	}
	list, ok := member(&tree, "cells").Value.(*hujson.Array)
	if !ok {
		return fmt.Errorf(`%s has no list named "cells"`, c.name)
	}
	l := layoutOf(tree)
	old, kept := list.Elements, map[int]bool{}
	list.Elements = nil
	var changed []string
	for i, e := range edited {
		isOld := e.number > 0 && e.number <= len(old) && !kept[e.number] && nb.Cells[e.number-1].Type == e.kind
		element := hujson.Value{BeforeExtra: l.newline(2), Value: l.literal(newCell(e, nb.Minor), 2)}
		if isOld {
			element, kept[e.number] = old[e.number-1], true
		}
		if !isOld || e.source != string(*nb.Cells[e.number-1].Source) {
			if changed = append(changed, strconv.Itoa(i+1)); isOld {
				member(&element, "source").Value = l.literal(sourceLines(e.source), 3)
			}
		}
		list.Elements = append(list.Elements, element)
	}
	if n := len(list.Elements); n > 0 {
		list.Elements[n-1].AfterExtra = nil // anything here is written with a trailing comma
	}
	c.text = string(tree.Pack())
	c.summary = fmt.Sprintf("Edited %s: it has %s; new or changed: [%s]; removed: %d. No cell was run.", c.name, count(len(edited), "cell"), strings.Join(changed, ", "), len(old)-len(kept))
	return nil
}

// splitCells is the inverse of [notebook.text] without outputs.
func splitCells(text string) (cells []editedCell, err error) {
	var sources [][]string
	for line := range strings.Lines(text) {
		if next, ok := cellHeading(line); ok {
			cells, sources = append(cells, next), append(sources, nil)
		} else if len(cells) > 0 {
			sources[len(cells)-1] = append(sources[len(cells)-1], line)
		} else if strings.TrimSpace(line) != "" {
			return nil, errors.New("its first line must be <cell code> or <cell markdown>")
		}
	}
	for i := range cells {
		cells[i].source = strings.TrimSuffix(strings.Join(sources[i], ""), "\n")
	}
	return cells, nil
}

// cellHeading reads "<cell 3 code>" or "<cell code>".
func cellHeading(line string) (c editedCell, ok bool) {
	inner, opens := strings.CutPrefix(strings.TrimRight(line, "\r\n"), "<cell ")
	inner, closes := strings.CutSuffix(inner, ">")
	number, kind, numbered := strings.Cut(inner, " ")
	if c.number, _ = strconv.Atoi(number); !numbered {
		kind = number
	}
	c.kind = kind
	return c, opens && closes && isCellType(kind)
}

func sourceLines(source string) []string {
	return slices.AppendSeq([]string{}, strings.Lines(source))
}

// newCell is a map because Jupyter, like encoding/json, sorts the keys.
func newCell(e editedCell, minor int) map[string]any {
	c := map[string]any{"cell_type": e.kind, "metadata": struct{}{}, "source": sourceLines(e.source)}
	if e.kind == "code" {
		c["execution_count"], c["outputs"] = nil, []string{}
	}
	if minor >= 5 { // cells have ids from format 4.5 on
		c["id"] = strings.ToLower(rand.Text()[:8])
	}
	return c
}

// member finds a key as encoding/json does: the last of that name, in any case.
func member(object *hujson.Value, name string) *hujson.Value {
	members := object.Value.(*hujson.Object).Members
	for i, m := range slices.Backward(members) {
		if strings.EqualFold(m.Name.Value.(hujson.Literal).String(), name) {
			return &members[i].Value
		}
	}
	return &hujson.Value{}
}

// layout is how a notebook's JSON is indented. With no unit it is on one line.
type layout struct{ unit, eol string }

// layoutOf reads the layout from the space before a notebook's first key.
func layoutOf(tree hujson.Value) layout {
	l := layout{eol: "\n"}
	before := string(tree.Value.(*hujson.Object).Members[0].Name.BeforeExtra)
	if i := strings.LastIndexByte(before, '\n'); i >= 0 {
		if l.unit = before[i+1:]; strings.Contains(before, "\r") {
			l.eol = "\r\n"
		}
	}
	return l
}

func (l layout) newline(depth int) hujson.Extra {
	if l.unit == "" {
		return nil
	}
	return hujson.Extra(l.eol + strings.Repeat(l.unit, depth))
}

func (l layout) literal(v any, depth int) hujson.Literal {
	data, _ := textfile.IndentJSON(v, strings.Repeat(l.unit, depth), l.unit) // only strings and their containers come here
	return hujson.Literal(strings.ReplaceAll(string(data), "\n", l.eol))
}
