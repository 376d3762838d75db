package lsp

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/textproto"
	"strconv"
	"sync"

	"github.com/mentask-go/mentask/internal/limits"
)

// message is JSON-RPC in either direction.
type message struct {
	Version string                    `json:"jsonrpc"`
	ID      json.RawMessage           `json:"id,omitempty"`
	Method  string                    `json:"method,omitempty"`
	Params  json.RawMessage           `json:"params,omitempty"`
	Result  json.RawMessage           `json:"result,omitempty"`
	Error   *struct{ Message string } `json:"error,omitempty"`
}

// object is a JSON object, for the few parameters that are sent.
type object = map[string]any

// conn frames messages as the Language Server Protocol does.
type conn struct {
	in  *bufio.Reader
	mu  sync.Mutex
	out io.Writer
}

func (c *conn) read() (m message, err error) {
	header, err := textproto.NewReader(c.in).ReadMIMEHeader()
	if err != nil {
		return m, err
	}
	size, err := strconv.Atoi(header.Get("Content-Length"))
	if err != nil || size < 0 || size > limits.LanguageMessage {
		return m, fmt.Errorf("bad Content-Length %q", header.Get("Content-Length"))
	}
	body := make([]byte, size)
	if _, err := io.ReadFull(c.in, body); err != nil {
		return m, err
	}
	return m, json.Unmarshal(body, &m)
}

// write reports no error: a server that has gone is noticed by the reader.
func (c *conn) write(m message) {
	m.Version = "2.0"
	body, _ := json.Marshal(m)
	c.mu.Lock()
	defer c.mu.Unlock()
	fmt.Fprintf(c.out, "Content-Length: %d\r\n\r\n%s", len(body), body)
}

func (c *conn) notify(method string, params object) {
	c.write(message{Method: method, Params: encode(params)})
}

func encode(v any) json.RawMessage {
	data, _ := json.Marshal(v) // only strings, numbers and their containers come here
	return data
}
