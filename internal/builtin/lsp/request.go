package lsp

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"

	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// initializeID is the id of the first request. Later ones count up from it.
const initializeID = 1

// location is a span of a file.
type location struct {
	URI   string
	Range span
}

func (l location) path() string {
	u, err := url.Parse(l.URI)
	if err != nil {
		return l.URI
	}
	return u.Path
}

// params are those of a request about the start of the span.
func (l location) params() object {
	return object{"textDocument": object{"uri": l.URI}, "position": l.Range.Start}
}

// request asks the server and waits. The caller holds busy.
func (s *server) request(ctx context.Context, method string, params object, result any) error {
	replies := make(chan message, 1)
	s.stateMu.Lock()
	s.requests++
	id := strconv.Itoa(initializeID + s.requests)
	s.awaited, s.replies = id, replies
	s.stateMu.Unlock()
	s.write(message{ID: json.RawMessage(id), Method: method, Params: encode(params)})
	select {
	case m := <-replies:
		if m.Error != nil {
			return fmt.Errorf("%s: %s", method, m.Error.Message)
		}
		if len(m.Result) == 0 {
			return nil
		}
		return json.Unmarshal(m.Result, result)
	case <-s.gone:
		return errGone
	case <-ctx.Done():
		return ctx.Err()
	}
}

// deliver hands a reply to the request that waits for it, and drops any other.
func (s *server) deliver(m message) {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	if string(m.ID) == s.awaited {
		s.awaited = ""
		s.replies <- m
	}
}

// provides reports whether the server, once ready, has a capability.
func (s *server) provides(capability string) bool {
	value := string(s.capabilities[capability])
	return value != "" && value != "false" && value != "null"
}

// The protocol's types of file event.
const fileCreated, fileChanged, fileDeleted = 1, 2, 3

func fileEvent(path string, kind int) object { return object{"uri": uri(path), "type": kind} }

// notifyChanges tells the server which files were created, changed or deleted since
// the last call: servers rely on their client to watch the disk. The caller holds
// busy.
func (s *server) notifyChanges(now map[string]textfile.Stamp) {
	var changes []object
	for path, stamp := range now {
		switch old, known := s.stamps[path]; {
		case !known && stamp.Changed >= s.started:
			changes = append(changes, fileEvent(path, fileCreated))
		case known && old != stamp:
			changes = append(changes, fileEvent(path, fileChanged))
		}
	}
	for path := range s.stamps {
		if !now[path].Exists() {
			changes = append(changes, fileEvent(path, fileDeleted))
		}
	}
	if s.stamps = now; len(changes) > 0 {
		s.notify("workspace/didChangeWatchedFiles", object{"changes": changes})
	}
}

// openFiles opens files in the server, since some servers otherwise search only the
// files of a project that they have loaded. The caller holds busy.
func (s *server) openFiles(files []*sourceFile) (closeFiles func()) {
	for _, f := range files {
		s.version++
		s.openFile(f.path, f.text)
	}
	return func() {
		for _, f := range files {
			s.closeFile(f.path)
		}
	}
}

func (s *server) openFile(path, text string) {
	s.notify("textDocument/didOpen", object{"textDocument": object{"uri": uri(path), "version": s.version, "languageId": language(path), "text": text}})
}

func (s *server) closeFile(path string) {
	s.notify("textDocument/didClose", object{"textDocument": object{"uri": uri(path)}})
}

func (s *server) definitions(ctx context.Context, at object) ([]location, error) {
	var raw json.RawMessage
	if err := s.request(ctx, "textDocument/definition", at, &raw); err != nil || len(raw) == 0 {
		return nil, err
	}
	if raw[0] == '{' {
		raw = json.RawMessage("[" + string(raw) + "]")
	}
	var found []location
	return found, json.Unmarshal(raw, &found)
}

// use is a place that refers to a symbol, and the function that it is in, if known.
type use struct {
	location
	caller string
}

func (s *server) references(ctx context.Context, at object) (uses []use, err error) {
	var found []location
	at["context"] = object{"includeDeclaration": false}
	err = s.request(ctx, "textDocument/references", at, &found)
	for _, l := range found {
		uses = append(uses, use{location: l})
	}
	return uses, err
}

func (s *server) callers(ctx context.Context, at object) (uses []use, err error) {
	var items []json.RawMessage
	if err := s.request(ctx, "textDocument/prepareCallHierarchy", at, &items); err != nil || len(items) == 0 {
		return nil, err
	}
	var calls []struct {
		From       struct{ Name, URI string }
		FromRanges []span
	}
	err = s.request(ctx, "callHierarchy/incomingCalls", object{"item": items[0]}, &calls)
	for _, call := range calls {
		for _, r := range call.FromRanges {
			uses = append(uses, use{location{call.From.URI, r}, call.From.Name})
		}
	}
	return uses, err
}
