package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"golang.org/x/term"

	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

func (e *env) printJSON(v any) error {
	data, err := textfile.EncodeJSON(v)
	if err != nil {
		return err
	}
	_, err = io.WriteString(e.stdout, termtext.JSON(string(data)+"\n"))
	return err
}

// printList prints items as a JSON array with --json, and else as a table whose
// header's columns are separated by spaces.
func printList[T any](e *env, items []T, header string, row func(T) []string) error {
	if e.json {
		return e.printJSON(append([]T{}, items...))
	}
	if len(items) == 0 {
		return nil
	}
	w := tabwriter.NewWriter(e.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, strings.ReplaceAll(header, " ", "\t"))
	for _, item := range items {
		cells := row(item)
		for i, cell := range cells {
			cells[i] = termtext.Line(cell)
		}
		fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
	return w.Flush()
}

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// textOutput is where text for a person goes: standard output, or with --json standard
// error.
func (e *env) textOutput() io.Writer {
	if e.json {
		return e.stderr
	}
	return e.stdout
}

func firstSentence(text string) string {
	first, _, _ := strings.Cut(text, ". ")
	return fmt.Sprintf("%.80s", first)
}

func commaList(list []string) string {
	if len(list) == 0 {
		return "-"
	}
	return strings.Join(list, ",")
}
