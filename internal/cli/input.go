package cli

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// jsonInput reads the value of an --input flag: JSON, @FILE, or - for standard input.
func (e *env) jsonInput(value string) (input json.RawMessage, err error) {
	name, data := "--input", []byte(value)
	switch {
	case value == "":
		return json.RawMessage("{}"), nil
	case value == "-":
		data, err = e.readStdin()
	case value[0] == '@':
		name = value[1:]
		data, err = textfile.ReadBytes(name)
	}
	if err == nil {
		err = textfile.DecodeJSON(name, data, &input)
	}
	return input, err
}

func (e *env) readStdin() ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(e.stdin, limits.PipedBytes+1))
	if len(data) > limits.PipedBytes {
		return nil, usageErrorf("the piped input is over %d MB; save it as a file and name that instead", limits.PipedBytes>>20)
	}
	return data, err
}

// askLine returns the user's answer in lower case. At the end of the input it is empty.
func (e *env) askLine(ctx context.Context, question string) (string, error) {
	fmt.Fprint(e.stderr, question)
	if e.answers == nil {
		e.answers = bufio.NewReader(e.stdin)
	}
	return interruptible(ctx, func() (string, error) {
		line, _ := e.answers.ReadString('\n')
		return strings.ToLower(strings.TrimSpace(line)), nil
	})
}

// interruptible returns the result of a blocking read, or gives it up when ctx ends.
func interruptible[T any](ctx context.Context, read func() (T, error)) (T, error) {
	var value, zero T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return zero, &exitError{code: exitInterrupted}
	}
}

func isYes(answer string) bool { return answer == "y" || answer == "yes" }

// prompt joins the arguments and piped input.
func (e *env) prompt(ctx context.Context, args []string) (string, error) {
	prompt := strings.Join(args, " ")
	if !isTerminal(e.stdin) {
		piped, err := e.piped(ctx)
		if err != nil {
			return "", err
		}
		prompt += "\n\n" + piped
		e.opts.Session.NoRoutines = e.opts.Session.NoRoutines || strings.TrimSpace(piped) != ""
	}
	if prompt = strings.Trim(prompt, "\n"); strings.TrimSpace(prompt) == "" {
		return "", usageErrorf(`give a prompt, as in: mentask run "explain this project"`)
	}
	return prompt, nil
}

func (e *env) piped(ctx context.Context) (string, error) {
	notice := time.AfterFunc(limits.PipedNotice, func() {
		fmt.Fprintln(e.stderr, "waiting for piped input to end; if there is none, add </dev/null")
	})
	defer notice.Stop()
	data, err := interruptible(ctx, e.readStdin)
	// Text in a legacy encoding is still worth sending, as far as it can be decoded.
	text, _ := textfile.Decode(data)
	if err == nil && bytes.IndexByte(text, 0) >= 0 {
		err = usageErrorf("the piped input is binary; save it as a file and name that instead")
	}
	return string(text), err
}
