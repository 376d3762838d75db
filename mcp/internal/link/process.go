package link

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/proc"
)

func startProcess(t Target) (carrier, error) {
	cmd := exec.Command(lookPath(t.Command, t.Env), t.Args...)
	cmd.Env, cmd.Dir, cmd.Stderr = t.Env, t.Dir, t.Log
	p, stdin, stdout, err := proc.StartPiped(cmd)
	if errors.Is(err, exec.ErrNotFound) {
		return carrier{}, fmt.Errorf("%s is not on PATH; install it, or give its full path", t.Command)
	} else if err != nil {
		return carrier{}, err
	}
	var hungUp atomic.Bool
	messages := Messages(stdout, t.Log, func() { hungUp.Store(true) })
	go func() {
		// A leftover child would keep stdout open, and the server's exit would go unnoticed.
		p.Wait()
		p.Stop()
	}()
	release := func() (ended error) {
		endedFirst := hungUp.Load()
		stdin.Close()
		messages.Close()
		select {
		case <-p.Done():
			if exit := p.Wait(); exit.Code != 0 || endedFirst {
				ended = fmt.Errorf("it ended with %s%s", exit, t.Log.lastLine(": "))
			}
		case <-time.After(limits.MCPGoodbye):
		}
		p.Stop()
		stdout.Close()
		return ended
	}
	return carrier{&sdk.IOTransport{Reader: messages, Writer: stdin, MaxLineLength: -1}, release}, nil
}

// lookPath honours a PATH that the server's own settings give.
func lookPath(command string, env []string) string {
	for _, entry := range slices.Backward(env) {
		path, ok := strings.CutPrefix(entry, "PATH=")
		if !ok || strings.Contains(command, "/") {
			continue
		}
		for _, dir := range filepath.SplitList(path) {
			if found, err := exec.LookPath(filepath.Join(dir, command)); err == nil && filepath.IsAbs(dir) {
				return found
			}
		}
		break
	}
	return command
}

// Messages passes on the lines that are messages, and the others to log. Many
// servers print a banner or their log on stdout, at which the SDK would end the
// session. At the end of the lines, atEnd is called before the reader ends too.
func Messages(lines io.Reader, log io.Writer, atEnd func()) io.ReadCloser {
	messages, sink := io.Pipe()
	go func() {
		err := filterMessages(lines, sink, log)
		if err == nil {
			atEnd()
		}
		sink.CloseWithError(err)
	}()
	return messages
}

func filterMessages(from io.Reader, messages, log io.Writer) error {
	lines := bufio.NewScanner(from)
	lines.Buffer(nil, limits.MCPMessageBytes)
	for lines.Scan() {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF")))
		if len(line) == 0 {
			continue
		}
		to := log
		if isMessage(line) {
			to = messages
		}
		if _, err := to.Write(append(slices.Clip(line), '\n')); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("it sent a message of more than %d MB", limits.MCPMessageBytes>>20)
	}
	return lines.Err()
}

func isMessage(line []byte) bool {
	var head struct {
		Version string `json:"jsonrpc"`
	}
	if line[0] == '[' {
		return bytes.Contains(line, []byte(`"jsonrpc"`)) && json.Valid(line)
	}
	return json.Unmarshal(line, &head) == nil && head.Version == "2.0"
}

// Log keeps the end of a server's stderr and stray output, across restarts.
type Log struct {
	mu   sync.Mutex
	text []byte
}

func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.text = append(l.text, p[max(0, len(p)-limits.MCPLogBytes):]...)
	if len(l.text) > 2*limits.MCPLogBytes {
		l.text = slices.Delete(l.text, 0, len(l.text)-limits.MCPLogBytes)
	}
	return len(p), nil
}

func (l *Log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return strings.ToValidUTF8(string(l.text[max(0, len(l.text)-limits.MCPLogBytes):]), "")
}

// lastLine gives the last line after a prefix, or nothing if there is none.
func (l *Log) lastLine(prefix string) string {
	text := strings.TrimSpace(l.String())
	if text == "" {
		return ""
	}
	return fmt.Sprintf("%s%.200s", prefix, text[strings.LastIndexByte(text, '\n')+1:])
}
