package project

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/textfile"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

func (p *Project) memoryFile() string { return p.opts.Dirs.Project("memory.md") }

// Notes returns the lines of memory.md, the oldest first.
func (p *Project) Notes() []string {
	f, _ := p.read(p.memoryFile(), false)
	var notes []string
	for line := range strings.Lines(f.text) {
		if line = strings.TrimPrefix(strings.TrimSpace(line), "- "); line != "" {
			notes = append(notes, line)
		}
	}
	return notes
}

func (p *Project) newestNotes() string {
	text := ""
	for i, note := range slices.Backward(p.Notes()) {
		if len(text)+len(note) > limits.MemoryBytes {
			return fmt.Sprintf("[%d older notes can be searched with `find_tools`]\n%s", i+1, text)
		}
		text = "- " + note + "\n" + text
	}
	return text
}

type memoryInput struct {
	Note   string `json:"note,omitempty"`
	Forget string `json:"forget,omitempty" jsonschema:"words of a note to remove"`
}

func (p *Project) memoryTool() tools.Tool {
	diff := func(before, after string) string {
		name := p.opts.Dirs.Show(p.memoryFile())
		return udiff.Unified(name, name, before, after)
	}
	return tools.New("memory", "Save a lasting fact about this project for later sessions.",
		func(_ context.Context, _ *tools.Call, in memoryInput) (trust.Access, error) {
			f, _ := p.read(p.memoryFile(), false)
			after, err := in.apply(f.text)
			return trust.Access{Writes: []string{p.memoryFile()}, Diff: diff(f.text, after)}, err
		},
		func(_ context.Context, _ *tools.Call, in memoryInput) (res tools.Result, err error) {
			err = textfile.Update(p.memoryFile(), 0o644, func(before []byte) ([]byte, error) {
				after, err := in.apply(string(before))
				res.Diff = diff(string(before), after)
				return []byte(after), err
			})
			if err != nil {
				return tools.Result{}, err
			}
			res.Content = "Saved in " + p.opts.Dirs.Show(p.memoryFile()) + "."
			return res, nil
		})
}

func (in memoryInput) apply(text string) (string, error) {
	note := strings.Join(strings.Fields(in.Note), " ")
	switch {
	case note == "" && in.Forget == "":
		return "", errors.New("give a note to save, or words of one to forget")
	case len(note) > limits.NoteBytes:
		return "", fmt.Errorf("the note has %d bytes; keep it under %d, or write a document instead", len(note), limits.NoteBytes)
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	lines := slices.Collect(strings.Lines(text))
	if in.Forget != "" {
		kept := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return strings.Contains(line, in.Forget) })
		if n := len(lines) - len(kept); n != 1 {
			return "", fmt.Errorf("%d notes contain %q; give words that exactly one has", n, in.Forget)
		}
		lines = kept
	}
	if line := "- " + note + "\n"; note != "" && !slices.Contains(lines, line) {
		lines = append(lines, line)
	}
	return strings.Join(lines, ""), nil
}
