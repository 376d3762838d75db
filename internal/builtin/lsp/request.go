package lsp

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"

	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// initializeID is that of the first request. Later ones count on from it.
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

// request asks the server and waits. The caller holds busy.
func (s *session) request(ctx context.Context, method string, params object, result any) error {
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

// deliver drops the reply to a request that was given up.
func (s *session) deliver(m message) {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	if string(m.ID) == s.awaited {
		s.awaited = ""
		s.replies <- m
	}
}

// provides reports whether the server, once ready, has a capability.
func (s *session) provides(capability string) bool {
	value := string(s.capabilities[capability])
	return value != "" && value != "false" && value != "null"
}

// tellChanges names the files that came, changed or went since the last call:
// servers rely on their client to watch the disk. The caller holds busy.
func (s *session) tellChanges(now map[string]textfile.Stamp) {
	const created, changed, deleted = 1, 2, 3
	var changes []object
	for path, stamp := range now {
		switch old, known := s.stamps[path]; {
		case !known && stamp.Changed >= s.started:
			changes = append(changes, object{"uri": uri(path), "type": created})
		case known && old != stamp:
			changes = append(changes, object{"uri": uri(path), "type": changed})
		}
	}
	for path := range s.stamps {
		if !now[path].Exists() {
			changes = append(changes, object{"uri": uri(path), "type": deleted})
		}
	}
	if s.stamps = now; len(changes) > 0 {
		s.notify("workspace/didChangeWatchedFiles", object{"changes": changes})
	}
}

// show opens files in the server, since some servers search only those of a
// project that they know. It returns what closes them. The caller holds busy.
func (s *session) show(files []*sourceFile) (hide func()) {
	for _, f := range files {
		s.version++
		s.notify("textDocument/didOpen", object{"textDocument": object{"uri": uri(f.path), "version": s.version, "languageId": language(f.path), "text": f.text}})
	}
	return func() {
		for _, f := range files {
			s.notify("textDocument/didClose", object{"textDocument": object{"uri": uri(f.path)}})
		}
	}
}

func (s *session) definitions(ctx context.Context, at object) ([]location, error) {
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

func (s *session) references(ctx context.Context, at object) (uses []use, err error) {
	var found []location
	at["context"] = object{"includeDeclaration": false}
	err = s.request(ctx, "textDocument/references", at, &found)
	for _, l := range found {
		uses = append(uses, use{location: l})
	}
	return uses, err
}

func (s *session) callers(ctx context.Context, at object) (uses []use, err error) {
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
