// Lays out nested lists within a line width.
package pretty_layout

import (
	"context"
	"fmt"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// nested lists of atoms
	Value any `json:"value"`
	// the line width
	Width int `json:"width"`
}

type doc interface {
	flat() string
	render(w *strings.Builder, indent, width int)
}

type atom string

func (a atom) flat() string { return string(a) }

func (a atom) render(w *strings.Builder, _, _ int) { w.WriteString(a.flat()) }

type group []doc

func collect[A, B any](xs []A, f func(A) B) (out []B) {
	for _, x := range xs {
		out = append(out, f(x))
	}
	return
}

func (g group) flat() string { return "(" + strings.Join(collect(g, doc.flat), " ") + ")" }

func (g group) render(w *strings.Builder, indent, width int) {
	if s := g.flat(); indent+len(s) <= width {
		w.WriteString(s)
		return
	}
	sep := "("
	for _, d := range g {
		w.WriteString(sep)
		d.render(w, indent+2, width)
		sep = "\n" + strings.Repeat(" ", indent+2)
	}
	w.WriteByte(')')
}

func build(v any) doc {
	if l, ok := v.([]any); ok {
		return group(collect(l, build))
	}
	return atom(fmt.Sprint(v))
}

func Run(ctx context.Context, in Input) ([]string, error) {

	var sb strings.Builder
	build(in.Value).render(&sb, 0, in.Width)
	return strings.Split(sb.String(), "\n"), nil
}
