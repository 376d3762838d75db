package wire

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"

	"github.com/mentask-go/mentask/internal/limits"
)

// Events reads the JSON events of a reply, whether they come as server-sent
// events, one to a line, or as one plain answer. Comments, event names and
// keep-alives are dropped, and an event that reports an error ends the stream.
type Events struct {
	x      *Exchange
	in     *bufio.Reader
	plain  *json.Decoder // set when the body is bare JSON
	log    func(string)
	closer func()

	started bool
	seen    bool   // whether there was an event
	stray   []byte // the first line that was no part of a stream
	unread  []byte // for Read
	err     error
}

func newEvents(body io.Reader, x *Exchange, log func(string), closer func()) *Events {
	return &Events{x: x, in: bufio.NewReader(&metered{body: body, alive: x.Alive}), log: log, closer: closer}
}

// Next returns the next event, or io.EOF. An event that reports an error is
// still returned, for its usage; the error follows it.
func (e *Events) Next() ([]byte, error) {
	if e.err != nil {
		return nil, e.err
	}
	data, err := e.next()
	if err != nil {
		return nil, e.fail(err)
	}
	e.seen = true
	if e.log != nil {
		e.log("< " + string(data))
	}
	if reportsError(data) {
		_ = e.fail(Classify(0, nil, data)) // the next call returns it
	}
	return data, nil
}

func (e *Events) fail(err error) error {
	_, classified := errors.AsType[*Failure](err)
	switch ended := errors.Is(err, io.EOF); {
	case ended && !e.seen && e.stray != nil:
		err = Final("the answer is not a model's stream; check the base URL. It begins: %s", summary(0, string(e.stray)))
	case ended:
		e.err = io.EOF
		return io.EOF
	case !classified:
		err = Retry("the stream broke off: %v", err)
	}
	e.err, e.x.Failure = err, err
	return err
}

func (e *Events) next() ([]byte, error) {
	if !e.started {
		e.started = true
		if err := e.sniff(); err != nil {
			return nil, err
		}
	}
	if e.plain == nil {
		return e.nextSent()
	}
	var value json.RawMessage
	if err := e.plain.Decode(&value); err != nil {
		return nil, err
	}
	return bytes.ReplaceAll(value, []byte("\n"), nil), nil
}

// sniff goes by the first byte, since servers mislabel their content type.
func (e *Events) sniff() error {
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

// nextSent reads one server-sent event. A first line that is whole JSON is not
// held back for the blank line, which some servers leave out.
func (e *Events) nextSent() ([]byte, error) {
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

// Read gives an SDK the events in their plainest form. It ends cleanly whatever
// happened, because genai prints other endings to the standard logger; the
// [Exchange] has the failure.
func (e *Events) Read(p []byte) (int, error) {
	if len(e.unread) == 0 {
		data, err := e.Next()
		if err != nil {
			return 0, io.EOF
		}
		if rest, ok := bytes.CutPrefix(data, []byte(`{"error"`)); ok {
			// go-openai swallows an event that starts so, even if the error is null.
			data = append([]byte(`{ "error"`), rest...)
		}
		e.unread = append(append([]byte("data: "), data...), "\n\n"...)
	}
	n := copy(p, e.unread)
	e.unread = e.unread[n:]
	return n, nil
}

// Close releases the connection.
func (e *Events) Close() error {
	if e.closer != nil {
		e.closer()
		e.closer = nil
	}
	return nil
}

// Decode passes each event of a stream to handle, until the stream ends or
// handle says that the event was the last.
func Decode[T any](next func() ([]byte, error), handle func(*T) (last bool, err error)) error {
	for {
		data, err := next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		event := new(T)
		if err := json.Unmarshal(data, event); err != nil {
			return Garbled(err)
		}
		if last, err := handle(event); last || err != nil {
			return err
		}
	}
}

// metered reports signs of life, and bounds a reply.
type metered struct {
	body  io.Reader
	alive func()
	total int
}

func (m *metered) Read(p []byte) (int, error) {
	n, err := m.body.Read(p)
	if m.total += n; m.total > limits.ReplyBytes {
		return 0, Final("the reply is longer than %d MB", limits.ReplyBytes>>20)
	}
	if n > 0 {
		m.alive()
	}
	return n, err
}
