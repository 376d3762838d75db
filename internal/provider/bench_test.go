package provider

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mentask-go/mentask/llm"
)

// replying opens a model whose server gives one answer to everything, unchecked.
func replying(t testing.TB, p protocol, answer func() []byte) llm.Provider {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		_, _ = w.Write(answer())
	}))
	t.Cleanup(server.Close)
	return mustOpen(t, Options{Model: p.provider + ":" + p.model, BaseURL: server.URL, Key: testKey})
}

func (p protocol) render(s script) []byte {
	var out bytes.Buffer
	p.write(&out, s)
	return bytes.ReplaceAll(out.Bytes(), []byte(": keep-alive\n\n"), nil)
}

// BenchmarkStep is one request and its reply over loopback, after 50 steps that
// each read 2 kB.
func BenchmarkStep(b *testing.B) {
	for _, p := range protocols() {
		b.Run(p.provider, func(b *testing.B) {
			answer := p.render(script{calls: []scriptedCall{{"", "read_file", `{"path":"main.go"}`}}})
			c := converse(b, replying(b, p, func() []byte { return answer }))
			for i := range 50 {
				c.step()
				c.req.Messages[len(c.req.Messages)-1].Text = strings.Repeat(fmt.Sprintf("\tif a < b { return \"line %04d\" }\n", i), 64)
			}
			b.ReportAllocs()
			for b.Loop() {
				if _, err := c.try(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// FuzzStream requires that whatever a server says ends as an error, or as a
// message that can be stored and sent again.
func FuzzStream(f *testing.F) {
	var answer atomic.Value
	answer.Store([]byte{})
	var providers []llm.Provider
	for i, p := range protocols() {
		providers = append(providers, replying(f, p, func() []byte { return answer.Load().([]byte) }))
		f.Add(uint8(i), p.render(twoCalls()))
		f.Add(uint8(i), []byte(`data: {"candidates":[7,{"content":{"parts":[null,"x"]}}],"choices":[null],"item":1}`))
		f.Add(uint8(i), []byte(`data: {"candidates":"x"}`))
		f.Add(uint8(i), []byte("data: null\n\ndata: []\n\n"))
	}
	f.Fuzz(func(t *testing.T, which uint8, body []byte) {
		answer.Store(body)
		c := converse(t, providers[int(which)%len(providers)])
		if _, err := c.try(); err != nil {
			return
		}
		for _, call := range c.step().Message.Calls {
			if !json.Valid(call.Arguments) || call.Arguments[0] != '{' || call.ID == "" || call.Name == "" {
				t.Errorf("unusable call %+v", call)
			}
		}
		c.step()
	})
}
