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

// diagnostic is a finding of a server.
type diagnostic struct {
	Range span
	// Severity is 1 for an error, 2 for a warning, and 0 if unstated.
	Severity int
	Message  string
}

// session is one running server. A check holds busy from start to end.
type session struct {
	conn
	busy    sync.Mutex
	version int
	// started is when the server did, in Unix nanoseconds, and stamps are the files
	// that it was last told of.
	started int64
	stamps  map[string]textfile.Stamp
	// capabilities are set before ready is closed.
	capabilities map[string]json.RawMessage
	// ready is closed when the server has answered initialize, gone when it has ended.
	ready, gone chan struct{}

	stateMu sync.Mutex
	found   map[string][]diagnostic
	// watched is the file whose reports, from version since on, go to reported.
	watched  string
	since    int
	reported chan struct{}
	// awaited is the id of the request whose reply goes to replies.
	requests int
	awaited  string
	replies  chan message
}

var errGone = errors.New("it ended")

func newSession(rw io.ReadWriter, root string) *session {
	s := &session{
		conn: conn{in: bufio.NewReader(rw), out: rw}, started: time.Now().UnixNano(),
		ready: make(chan struct{}), gone: make(chan struct{}), found: map[string][]diagnostic{},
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

func (s *session) listen() {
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
			go s.write(message{ID: m.ID, Result: noAnswer(m)})
		case m.Method == "textDocument/publishDiagnostics":
			s.publish(m.Params)
		}
	}
}

// noAnswer is the empty reply to a server's request.
func noAnswer(m message) json.RawMessage {
	var params struct{ Items []struct{} }
	if m.Method == "workspace/configuration" && json.Unmarshal(m.Params, &params) == nil {
		return encode(params.Items)
	}
	return encode(nil)
}

func (s *session) publish(raw json.RawMessage) {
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
	s.found[u.Path] = params.Diagnostics
	if u.Path == s.watched && (params.Version == nil || *params.Version >= s.since) {
		select {
		case s.reported <- struct{}{}:
		default:
		}
	}
}

// compare shows the server a file as it was and as it is, and returns the
// findings for each. The file is closed again, so that the server reads it from
// disk when something else changes it.
func (s *session) compare(ctx context.Context, path, before, after string) (old, now map[string][]diagnostic, err error) {
	s.busy.Lock()
	defer s.busy.Unlock()
	if err := s.await(ctx, s.ready); err != nil {
		return nil, nil, err
	}
	doc := func() object { return object{"uri": uri(path), "version": s.version} }
	defer func() {
		s.notify("textDocument/didClose", object{"textDocument": object{"uri": uri(path)}})
		s.notify("workspace/didChangeWatchedFiles", object{"changes": []object{{"uri": uri(path), "type": 2}}})
	}()
	old, err = s.findings(ctx, path, func() {
		opened := doc()
		opened["languageId"], opened["text"] = language(path), before
		s.notify("textDocument/didOpen", object{"textDocument": opened})
	})
	if err != nil {
		return nil, nil, err
	}
	now, err = s.findings(ctx, path, func() {
		s.notify("textDocument/didChange", object{"textDocument": doc(), "contentChanges": []object{{"text": after}}})
	})
	return old, now, err
}

// findings sends a new version and waits until reports on it have stopped
// coming: servers send syntax, types and analysis one after the other.
func (s *session) findings(ctx context.Context, path string, send func()) (map[string][]diagnostic, error) {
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
	return maps.Clone(s.found), nil
}

func (s *session) await(ctx context.Context, signal <-chan struct{}) error {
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
