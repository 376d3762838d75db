// Splits a netstring stream with a custom scanner.
package frame_splitter

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"strconv"
)

// Input is the tool's arguments.
type Input struct {
	// concatenated netstrings
	Stream string `json:"stream"`
}

type truncated int

func (t truncated) Error() string { return fmt.Sprintf("%d trailing bytes", int(t)) }

type drip struct {
	s     string
	reads int
}

func (d *drip) Read(p []byte) (int, error) {
	if d.s == "" {
		return 0, io.EOF
	}
	n := copy(p, d.s[:min(3, len(d.s))])
	d.s = d.s[n:]
	d.reads++
	return n, nil
}

func split(data []byte, atEOF bool) (advance int, tok []byte, err error) {
	if head, rest, ok := bytes.Cut(data, []byte{':'}); ok {
		n, err := strconv.Atoi(string(head))
		if err != nil {
			return 0, nil, err
		}
		if len(rest) > n {
			return len(head) + n + 2, rest[:n], nil
		}
	}
	if atEOF && len(data) > 0 {
		err = truncated(len(data))
	}
	return
}

func Run(ctx context.Context, in Input) (map[string]any, error) {
	src := &drip{s: in.Stream}
	sc := bufio.NewScanner(src)
	sc.Split(split)

	var frames []string
	for sc.Scan() {
		frames = append(frames, sc.Text())
	}
	left, _ := sc.Err().(truncated)
	return map[string]any{"frames": frames, "left": left, "problem": fmt.Sprint(sc.Err()), "reads": src.reads}, nil
}
