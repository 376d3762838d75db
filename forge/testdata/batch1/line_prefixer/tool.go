// Numbers and counts output through stacked writers.
package line_prefixer

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// successive writes
	Chunks []string `json:"chunks"`
}

type counter struct {
	io.Writer
	calls, size int
}

func (c *counter) Write(p []byte) (int, error) { c.calls++; c.size += len(p); return c.Writer.Write(p) }

type numberer struct {
	w    io.Writer
	line int
	mid  bool
}

func (n *numberer) Write(p []byte) (int, error) {
	for l := range bytes.Lines(p) {
		if !n.mid {
			n.line++
			fmt.Fprintf(n.w, "%3d| ", n.line)
		}
		if _, err := n.w.Write(l); err != nil {
			return 0, err
		}
		n.mid = l[len(l)-1] != '\n'
	}
	return len(p), nil
}

var _ io.Writer = (*numberer)(nil)

func Run(ctx context.Context, in Input) ([]any, error) {

	var sb strings.Builder
	c := &counter{Writer: &sb}
	w := bufio.NewWriterSize(&numberer{w: c}, 4)
	for _, s := range in.Chunks {
		w.WriteString(s)
	}
	err := w.Flush()
	return []any{sb.String(), c.calls, c.size}, err
}
