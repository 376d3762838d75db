package provider

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mentask-go/mentask/llm"
)

// The fakes in these files are strict: each refuses what its service is known
// to refuse, and fails the test when it does.

const (
	testKey = "fake-otter-4417"
	// expiredKey is refused, without failing the test.
	expiredKey = "fake-otter-of-old"
	// signature is valid base64, which Gemini requires.
	signature = "c2lnbmVkLWJ5LXRoZS1mYWtl"
)

// script is one reply, in no service's terms.
type script struct {
	reasoning, text string
	calls           []scriptedCall
	cutOff          bool
	// unfinished ends the stream before the service says that it is done.
	unfinished bool
	// failure is an error body to send inside the stream.
	failure string
	// raw replaces all of the above.
	raw http.HandlerFunc
}

type scriptedCall struct{ id, name, arguments string }

// Every scripted reply reads 1,000 tokens, 600 of them cached, and writes 50.
const usedInput, usedCached, usedOutput = 1000, 600, 50

type protocol struct {
	provider, model string
	// base is the path of the base URL, and path that of the endpoint.
	base, path string
	// history is the field that holds the conversation.
	history string
	check   func(f *fake, r *http.Request, body node) error
	write   func(w io.Writer, s script)
}

func protocols() []protocol {
	return []protocol{
		{"openai", "gpt-6.1-sol", "/v1", "/v1/responses", "input", checkResponses, writeResponses},
		{"gemini", "gemini-3.8-flash", "", "/v1beta/models/gemini-3.8-flash:streamGenerateContent", "contents", checkGemini, writeGemini},
		{"deepseek", "deepseek-flash", "", "/chat/completions", "messages", checkDeepSeek, writeChat("deepseek")},
		{"anthropic", "claude-opus-5-5", "", "/v1/messages", "messages", checkAnthropic, writeAnthropic},
		{"openrouter", "anthropic/claude-sonnet-5.5", "/api/v1", "/api/v1/chat/completions", "messages", checkChat, writeChat("openrouter")},
		{"ollama", "small:7b", "", "/api/chat", "messages", checkOllama, writeOllama},
		{"compat", "some-model", "/v1", "/v1/chat/completions", "messages", checkChat, writeChat("compat")},
	}
}

func protocolOf(provider string) protocol {
	all := protocols()
	return all[slices.IndexFunc(all, func(p protocol) bool { return p.provider == provider })]
}

func eachProtocol(t *testing.T, test func(*testing.T, protocol)) {
	for _, p := range protocols() {
		t.Run(p.provider, func(t *testing.T) { test(t, p) })
	}
}

type fake struct {
	protocol
	t   testing.TB
	url string
	// next, if set, replaces the scripts. Its requests are not kept.
	next func(protocol, node) script

	mu       sync.Mutex
	scripts  []script
	requests []node
	headers  []http.Header
	warnings []string
	// histories holds the digest of each request to Anthropic.
	histories map[[sha256.Size]byte]bool
}

func (p protocol) serve(t testing.TB, scripts ...script) *fake {
	f := &fake{protocol: p, t: t, scripts: scripts}
	server := httptest.NewServer(f)
	t.Cleanup(server.Close)
	f.url = server.URL
	return f
}

func (f *fake) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != f.path {
		if f.provider != "ollama" {
			f.t.Errorf("request for %s, want %s", r.URL.Path, f.path)
		}
		ollamaFacts(w, r)
		return
	}
	data, err := io.ReadAll(r.Body)
	if err != nil {
		return // the client timed out while it sent
	}
	s, err := f.accept(r, parse(string(data)))
	switch {
	case err != nil:
		f.t.Errorf("%s refuses the request: %v\n%.3000s", f.provider, err, data)
		http.Error(w, err.Error(), http.StatusBadRequest)
	case s.raw != nil:
		s.raw(w, r)
	default:
		f.write(w, s)
	}
}

func (f *fake) accept(r *http.Request, body node) (script, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	err := f.check(f, r, body)
	if key := cmp.Or(r.Header.Get("X-Goog-Api-Key"), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")); key == expiredKey {
		return answers(http.StatusUnauthorized, "expired"), nil
	} else if key != testKey {
		err = fmt.Errorf("wrong key %q", key)
	}
	if f.next != nil {
		return f.next(f.protocol, body), err
	}
	f.requests, f.headers = append(f.requests, body), append(f.headers, r.Header)
	if len(f.scripts) == 0 {
		return script{}, errors.New("no reply is scripted: was the request sent twice?")
	}
	s := f.scripts[0]
	f.scripts = f.scripts[1:]
	return s, err
}

func (f *fake) options() Options {
	return Options{
		Model: f.provider + ":" + f.model, BaseURL: f.url + f.base, Key: testKey,
		Warn: func(text string) { f.warnings = append(f.warnings, text) },
	}
}

func (f *fake) open() llm.Provider { return mustOpen(f.t, f.options()) }

func (f *fake) last() node {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.requests[len(f.requests)-1]
}

func mustOpen(t testing.TB, opts Options) llm.Provider {
	t.Helper()
	p, err := Open(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// answers is a reply with exactly this status, body and headers.
func answers(status int, body string, header ...string) script {
	return script{raw: func(w http.ResponseWriter, _ *http.Request) {
		for pair := range slices.Chunk(header, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}}
}

// streams is a reply of exactly these events.
func streams(events ...string) script {
	return answers(http.StatusOK, "data: "+strings.Join(events, "\n\ndata: ")+"\n\n")
}

// chatter is a conversation with one provider.
type chatter struct {
	t   testing.TB
	p   llm.Provider
	req llm.Request
	// streamed is what the last attempt passed on as it went.
	streamed llm.Delta
}

func converse(t testing.TB, p llm.Provider) *chatter {
	return &chatter{t: t, p: p, req: llm.Request{
		System: "Be brief.",
		Tools: []llm.ToolSpec{
			{Name: "read_file", Description: "Reads.", Schema: json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"},"limit":{"type":"integer"}},"required":["path"]}`)},
			{Name: "list_dir", Description: "Lists.", Schema: json.RawMessage(`{"type":"object","properties":{}}`)},
		},
		Messages: []llm.Message{{Role: llm.User, Text: "What is in the barn?"}},
	}}
}

func (c *chatter) try() (llm.Reply, error) {
	c.streamed = llm.Delta{}
	return c.p.Stream(c.t.Context(), c.req, func(d llm.Delta) {
		c.streamed.Text += d.Text
		c.streamed.Reasoning += d.Reasoning
	})
}

// step takes a reply into the history, and answers its calls.
func (c *chatter) step() llm.Reply {
	c.t.Helper()
	reply, err := c.try()
	if err != nil {
		c.t.Fatal(err)
	}
	c.add(reply.Message)
	for _, call := range reply.Message.Calls {
		c.add(llm.Message{Role: llm.Tool, CallID: call.ID, Name: call.Name, Text: cmp.Or(call.Problem, "hay"), IsError: call.Problem != ""})
	}
	return reply
}

func (c *chatter) add(m llm.Message) { c.req.Messages = append(c.req.Messages, m) }

func (c *chatter) fail() *llm.Error {
	c.t.Helper()
	reply, err := c.try()
	failure, ok := errors.AsType[*llm.Error](err)
	if !ok {
		c.t.Fatalf("got %+v, %v; want an *llm.Error", reply, err)
	}
	if len(reply.Message.Calls) > 0 {
		c.t.Errorf("a failed attempt has calls: %+v", reply.Message.Calls)
	}
	return failure
}

func describe(calls []llm.Call) string {
	var parts []string
	for _, c := range calls {
		if c.Problem != "" {
			c.Name = "!" + c.Name
		}
		parts = append(parts, c.Name+string(c.Arguments))
	}
	return strings.Join(parts, " ")
}

func same[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %#v, want %#v", what, got, want)
	}
}

func holds(t testing.TB, text any, wants ...string) {
	t.Helper()
	for _, want := range wants {
		want, unwanted := strings.CutPrefix(want, "!")
		if got := fmt.Sprint(text); strings.Contains(got, want) == unwanted {
			t.Errorf("contains %q: %v, in:\n%.2000s", want, unwanted, got)
		}
	}
}

// node is decoded JSON.
type node struct{ v any }

type obj = map[string]any

func parse(text string) (n node) {
	_ = json.Unmarshal([]byte(text), &n.v)
	return n
}

func (n node) at(path ...any) node {
	for _, step := range path {
		if i, ok := step.(int); !ok {
			m, _ := n.v.(obj)
			n = node{m[step.(string)]}
		} else if list := n.list(); i < len(list) {
			n = list[i]
		} else {
			return node{}
		}
	}
	return n
}

func (n node) has(path ...any) bool { return n.at(path...).v != nil }

func (n node) str(path ...any) string {
	s, _ := n.at(path...).v.(string)
	return s
}

func (n node) list(path ...any) (list []node) {
	items, _ := n.at(path...).v.([]any)
	for _, v := range items {
		list = append(list, node{v})
	}
	return list
}

func (n node) String() string { return encode(n.v) }

func encode(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

// halves splits text so that every stream has fragments.
func halves(text string) []string {
	if text == "" {
		return nil
	}
	runes := []rune(text)
	return []string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
}

// rules collects the first broken rule.
type rules struct{ err error }

func (r *rules) need(ok bool, format string, args ...any) {
	if !ok && r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
}

func (r *rules) forbid(body node, fields ...string) {
	for _, field := range fields {
		r.need(!body.has(field), "%s is not allowed", field)
	}
}

var portable = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

func (r *rules) tool(name string, schema node) {
	r.need(portable.MatchString(name), "tool name %q", name)
	r.need(schema.str("type") == "object" && schema.has("properties"), "%s: the schema must be an object with properties", name)
	r.forbid(schema, "anyOf", "oneOf", "allOf", "$ref")
}

// pairing requires each call's result right after the turn that made it.
type pairing struct {
	*rules
	open, seen []string
}

func (p *pairing) call(id string) {
	p.need(id != "" && !slices.Contains(p.seen, id), "call id %q is empty or used twice", id)
	p.open, p.seen = append(p.open, id), append(p.seen, id)
}

func (p *pairing) result(id string) {
	p.need(slices.Contains(p.open, id), "result %q has no call", id)
	p.open = slices.DeleteFunc(p.open, func(open string) bool { return open == id })
}

func (p *pairing) settled() { p.need(len(p.open) == 0, "calls %v have no result", p.open) }

func acceptAll(*fake, *http.Request, node) error { return nil }
