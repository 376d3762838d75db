package lsp

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// diagnostic is an error or a warning from a server.
type diagnostic struct {
	Range span
	// Severity is 1 for an error, 2 for a warning, and 0 if unstated.
	Severity int
	Message  string
}

// server is the connection to one running language server.
type server struct {
	conn
	io.Closer
	// warned tells the user only once that the server has ended.
	warned sync.Once
	// started is the server's start time in Unix nanoseconds.
	started int64
	// ready is closed when the server has answered initialize, gone when it has ended.
	ready, gone chan struct{}
	// capabilities are set before ready is closed.
	capabilities map[string]json.RawMessage

	// busy is held for a whole check or query. It guards version, the number of the
	// last document version sent, and stamps, the files as the server last heard of them.
	busy    sync.Mutex
	version int
	stamps  map[string]textfile.Stamp

	// stateMu guards the rest, which listen uses too.
	stateMu     sync.Mutex
	diagnostics map[string][]diagnostic
	// reported is signalled by diagnostics for the file watched, of version since or later.
	watched  string
	since    int
	reported chan struct{}
	// requests counts those sent. The reply with the id awaited goes to replies.
	requests int
	awaited  string
	replies  chan message
}

var errGone = errors.New("it ended")

func newServer(rw io.ReadWriteCloser, root string) *server {
	s := &server{
		conn: conn{in: bufio.NewReader(rw), out: rw}, Closer: rw, started: time.Now().UnixNano(),
		ready: make(chan struct{}), gone: make(chan struct{}), diagnostics: map[string][]diagnostic{},
	}
	go s.listen()
	s.write(message{ID: encode(initializeID), Method: "initialize", Params: encode(object{
		"processId": nil, "rootUri": uri(root),
		"workspaceFolders": []object{{"uri": uri(root), "name": filepath.Base(root)}},
		"capabilities": object{"textDocument": object{
			"publishDiagnostics": object{"versionSupport": true}, "documentSymbol": object{"hierarchicalDocumentSymbolSupport": true}, "callHierarchy": object{},
		}},
		// gopls waits a second before its second pass, to spare someone who is typing.
		// TypeScript's second server would answer from one file while the project loads.
		"initializationOptions": object{"diagnosticsDelay": "0s", "tsserver": object{"useSyntaxServer": "never"}},
	})})
	return s
}

func (s *server) listen() {
	defer close(s.gone)
	var initialized sync.Once
	for {
		m, err := s.read()
		switch {
		case err != nil:
			return
		case m.Method == "" && string(m.ID) == strconv.Itoa(initializeID):
			go initialized.Do(func() { // writing here could block reading
				var result struct{ Capabilities map[string]json.RawMessage }
				_ = json.Unmarshal(m.Result, &result) // a server that states none is asked only for errors
				s.capabilities = result.Capabilities
				s.notify("initialized", object{})
				close(s.ready)
			})
		case m.Method == "":
			s.deliver(m)
		case m.ID != nil:
			go s.write(message{ID: m.ID, Result: emptyResult(m)})
		case m.Method == "textDocument/publishDiagnostics":
			s.publish(m.Params)
		}
	}
}

// emptyResult is the empty reply to a server's request.
func emptyResult(m message) json.RawMessage {
	var params struct{ Items []struct{} }
	if m.Method == "workspace/configuration" && json.Unmarshal(m.Params, &params) == nil {
		return encode(params.Items)
	}
	return encode(nil)
}

func (s *server) publish(raw json.RawMessage) {
	var params struct {
		URI         string
		Version     *int
		Diagnostics []diagnostic
	}
	if json.Unmarshal(raw, &params) != nil {
		return
	}
	u, err := url.Parse(params.URI)
	if err != nil {
		return
	}
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	s.diagnostics[u.Path] = params.Diagnostics
	if u.Path == s.watched && (params.Version == nil || *params.Version >= s.since) {
		select {
		case s.reported <- struct{}{}:
		default:
		}
	}
}

// compare sends the server a file as it was and as it is, and returns the
// diagnostics of all files after each. The file is closed again, so that the server
// reads it from disk when something else changes it.
func (s *server) compare(ctx context.Context, path, before, after string) (old, now map[string][]diagnostic, err error) {
	s.busy.Lock()
	defer s.busy.Unlock()
	if err := s.await(ctx, s.ready); err != nil {
		return nil, nil, err
	}
	defer func() {
		s.closeFile(path)
		s.notify("workspace/didChangeWatchedFiles", object{"changes": []object{fileEvent(path, fileChanged)}})
	}()
	old, err = s.awaitDiagnostics(ctx, path, func() { s.openFile(path, before) })
	if err != nil {
		return nil, nil, err
	}
	now, err = s.awaitDiagnostics(ctx, path, func() {
		s.notify("textDocument/didChange", object{"textDocument": object{"uri": uri(path), "version": s.version}, "contentChanges": []object{{"text": after}}})
	})
	return old, now, err
}

// awaitDiagnostics has send transmit a new version of a file, and waits until
// diagnostics for it stop coming: servers send syntax, types and analysis one after
// the other.
func (s *server) awaitDiagnostics(ctx context.Context, path string, send func()) (map[string][]diagnostic, error) {
	const settle = 150 * time.Millisecond
	s.version++
	reported := make(chan struct{}, 1)
	s.stateMu.Lock()
	s.watched, s.since, s.reported = path, s.version, reported
	s.stateMu.Unlock()
	send()
	if err := s.await(ctx, reported); err != nil {
		return nil, err
	}
	for settled := false; !settled && ctx.Err() == nil; {
		select {
		case <-reported:
		case <-time.After(settle):
			settled = true
		}
	}
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	return maps.Clone(s.diagnostics), nil
}

func (s *server) await(ctx context.Context, signal <-chan struct{}) error {
	select {
	case <-signal:
		return nil
	case <-s.gone:
		return errGone
	case <-ctx.Done():
		return ctx.Err()
	}
}

func uri(path string) string { return (&url.URL{Scheme: "file", Path: path}).String() }

func language(path string) string {
	ext := strings.TrimPrefix(strings.ToLower(filepath.Ext(path)), ".")
	switch ext {
	case "py", "pyi":
		return "python"
	case "ts", "mts", "cts":
		return "typescript"
	case "js", "mjs", "cjs":
		return "javascript"
	case "tsx":
		return "typescriptreact"
	case "jsx":
		return "javascriptreact"
	case "rs":
		return "rust"
	case "rb":
		return "ruby"
	}
	return ext
}
