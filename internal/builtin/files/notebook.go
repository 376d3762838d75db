package files

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/limits"
)

const notebookNote = "[A notebook, as cells; \"#>\" lines are output. edit_file changes cells; a line <cell code> or <cell markdown> starts a new one. For the JSON, give encoding utf-8.]\n"

// notebook is what is read of a Jupyter notebook of format 4.
type notebook struct {
	Format int    `json:"nbformat"`
	Minor  int    `json:"nbformat_minor"`
	Cells  []cell `json:"cells"`
}

type cell struct {
	Type     string       `json:"cell_type"`
	Source   *cellText    `json:"source"`
	Metadata *struct{}    `json:"metadata"`
	Outputs  []cellOutput `json:"outputs"`
}

type cellOutput struct {
	Text  cellText                   `json:"text"`
	Data  map[string]json.RawMessage `json:"data"`
	Error string                     `json:"ename"`
	Value string                     `json:"evalue"`
}

// cellText is stored as a string, or as a list of lines.
type cellText string

func (t *cellText) UnmarshalJSON(data []byte) error {
	var lines []string
	if json.Unmarshal(data, &lines) != nil {
		return json.Unmarshal(data, (*string)(t))
	}
	*t = cellText(strings.Join(lines, ""))
	return nil
}

func isNotebook(name string) bool { return strings.EqualFold(filepath.Ext(name), ".ipynb") }

func parseNotebook(text string) (nb notebook, err error) {
	if err := json.Unmarshal([]byte(text), &nb); err != nil {
		return nb, err
	}
	if nb.Format != 4 || nb.Cells == nil {
		return nb, errors.New(`it needs "nbformat": 4 and a list of "cells"`)
	}
	for i, c := range nb.Cells {
		if !isCellType(c.Type) || c.Source == nil || c.Metadata == nil || c.Type == "code" && c.Outputs == nil {
			return nb, fmt.Errorf(`cell %d needs "cell_type" (code, markdown or raw), "metadata", "source" and, for code, "outputs"`, i+1)
		}
	}
	return nb, nil
}

func isCellType(name string) bool { return name == "code" || name == "markdown" || name == "raw" }

// text writes each cell under a heading line. With scrub nil it leaves out the
// outputs. Otherwise it scrubs them, and then cuts them.
func (nb notebook) text(scrub func(string) string) string {
	var b strings.Builder
	for i, c := range nb.Cells {
		fmt.Fprintf(&b, "<cell %d %s>\n%s\n", i+1, c.Type, *c.Source)
		if scrub == nil {
			continue
		}
		var all strings.Builder
		for _, o := range c.Outputs {
			all.WriteString(strings.TrimRight(o.String(), "\n") + "\n")
		}
		shown := scrub(all.String())
		if half := limits.CellOutputBytes / 2; len(shown) > 2*half {
			shown = strings.ToValidUTF8(shown[:half]+"\n[… cut …]\n"+shown[len(shown)-half:], "")
		}
		for line := range strings.Lines(shown) {
			b.WriteString("#> " + line)
		}
	}
	return b.String()
}

func (o cellOutput) String() string {
	if o.Error != "" {
		return o.Error + ": " + o.Value
	}
	var plain cellText
	_ = json.Unmarshal(o.Data["text/plain"], &plain) // many outputs have none
	text := string(cmp.Or(o.Text, plain))
	for _, kind := range slices.Sorted(maps.Keys(o.Data)) {
		if strings.HasPrefix(kind, "image/") || plain == "" {
			text = "[" + kind + "] " + text
		}
	}
	return text
}
