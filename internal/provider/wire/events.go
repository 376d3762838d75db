package wire

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"

	"github.com/mentask-go/mentask/internal/limits"
)

// events reads the JSON events of a reply, whether they come as server-sent
// events, one to a line, or as one plain answer. Comments, event names and
// keep-alives are dropped.
type events struct {
	in    *bufio.Reader
	plain *json.Decoder // set when the body is bare JSON
	log   func(string)

	started bool
	stray   []byte // the first line that was no part of a stream
}

func newEvents(body io.Reader, alive func(), log func(string)) *events {
	return &events{in: bufio.NewReader(&replyReader{body: body, alive: alive}), log: log}
}

// decode passes each event to handle. An event that reports an error is still
// handled, for its usage, and then ends the stream.
func decode[Event any](e *events, handle func(*Event) (last bool, err error)) error {
	for first := true; ; first = false {
		data, err := e.next()
		if err != nil {
			return e.endError(err, first)
		}
		if e.log != nil {
			e.log("< " + string(data))
		}
		event, last := new(Event), false
		if err = json.Unmarshal(data, event); err != nil {
			err = Garbled(err)
		} else {
			last, err = handle(event)
		}
		if reportsError(data) {
			return Classify(0, nil, data)
		}
		if last || err != nil {
			return err
		}
	}
}

// endError explains why there is no next event. It is nil for a clean end.
func (e *events) endError(err error, noEvents bool) error {
	_, classified := errors.AsType[*Failure](err)
	switch ended := errors.Is(err, io.EOF); {
	case ended && noEvents && e.stray != nil:
		return Permanent("the answer is not a model's stream; check the base URL. It begins: %s", summary(0, string(e.stray)))
	case ended:
		return nil
	case classified:
		return err
	}
	return Retryable("the stream broke off: %v", err)
}

func (e *events) next() ([]byte, error) {
	if !e.started {
		e.started = true
		if err := e.detectFormat(); err != nil {
			return nil, err
		}
	}
	if e.plain == nil {
		return e.nextSSE()
	}
	var value json.RawMessage
	if err := e.plain.Decode(&value); err != nil {
		return nil, err
	}
	return bytes.ReplaceAll(value, []byte("\n"), nil), nil
}

// detectFormat tells bare JSON from server-sent events by the first character, since
// servers mislabel their content type.
func (e *events) detectFormat() error {
	for {
		r, _, err := e.in.ReadRune()
		if err != nil {
			return err
		}
		switch r {
		case ' ', '\t', '\r', '\n', '\ufeff':
			continue
		case '{':
			e.plain = json.NewDecoder(e.in)
		}
		return e.in.UnreadRune()
	}
}

// nextSSE reads one server-sent event. A first line that is whole JSON is not
// held back for the blank line, which some servers leave out.
func (e *events) nextSSE() ([]byte, error) {
	var data []byte
	for {
		line, err := e.in.ReadBytes('\n')
		line = bytes.TrimSpace(line)
		field, value, _ := bytes.Cut(line, []byte(":"))
		value = bytes.TrimSpace(value)
		switch string(field) {
		case "data":
			if string(value) == "[DONE]" {
				return nil, io.EOF
			}
			if len(data) == 0 && json.Valid(value) {
				return value, nil
			}
			data = append(data, value...)
		case "error": // older llama.cpp
			return nil, Classify(0, nil, value)
		case "", "event", "id", "retry":
		default:
			if e.stray == nil {
				e.stray = line
			}
		}
		switch {
		case len(data) > 0 && errors.Is(err, io.EOF) && !json.Valid(data):
			return nil, io.ErrUnexpectedEOF
		case len(data) > 0 && (len(line) == 0 || errors.Is(err, io.EOF)):
			return data, nil
		case err != nil:
			return nil, err
		}
	}
}

func reportsError(data []byte) bool {
	if !bytes.Contains(data, []byte(`"error"`)) {
		return false
	}
	var event struct {
		Type  string          `json:"type"`
		Error json.RawMessage `json:"error"`
	}
	return json.Unmarshal(data, &event) == nil && (IsSet(event.Error) || event.Type == "error")
}

// replyReader calls alive whenever bytes arrive, and enforces [limits.ReplyBytes].
type replyReader struct {
	body  io.Reader
	alive func()
	total int
}

func (m *replyReader) Read(p []byte) (int, error) {
	n, err := m.body.Read(p)
	if m.total += n; m.total > limits.ReplyBytes {
		return 0, Permanent("the reply is longer than %d MB", limits.ReplyBytes>>20)
	}
	if n > 0 {
		m.alive()
	}
	return n, err
}
