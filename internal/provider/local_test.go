package provider

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mentask-go/mentask/internal/provider/wire"
	"github.com/mentask-go/mentask/llm"
)

func llamaServer(t *testing.T) string {
	return serving(t, map[string]string{
		"/props":     `{"default_generation_settings":{"n_ctx":3072},"modalities":{"vision":false}}`,
		"/v1/models": `{"data":[{"id":"tiny.gguf","meta":{"n_ctx_train":128000}}]}`,
		"/api/tags":  `{"models":[{"name":"tiny.gguf"}]}`,
	})
}

func lmStudio(t *testing.T, state string) string {
	const unexpected = `{"error":"Unexpected endpoint or method."}`
	return serving(t, map[string]string{"/props": unexpected, "/api/tags": unexpected, "/api/v0/models": `{"data":[
		{"id":"vectors","type":"embeddings","state":"loaded"},
		{"id":"idle","type":"llm","state":"not-loaded","max_context_length":128000},
		{"id":"eyes","type":"vlm","state":"` + state + `","max_context_length":128000,"loaded_context_length":6000}]}`})
}

func TestLocalLearnsTheWindowReallyLoaded(t *testing.T) {
	ollama, llama := protocolOf("ollama").serve(t).url, llamaServer(t)
	website := serving(t, map[string]string{"/props": "<html>", "/v1/models": "{}"})
	vllm := serving(t, map[string]string{"/v1/models": `{"data":[{"id":"big","max_model_len":20000}]}`})
	for name, tc := range map[string]struct {
		opts Options
		want llm.Model
	}{
		"llama-server":          {Options{ports: []string{website, llama}}, llm.Model{ID: "compat:tiny.gguf", Window: 3072}},
		"LM Studio":             {Options{ports: []string{lmStudio(t, "loaded") + "/v1"}}, llm.Model{ID: "compat:eyes", Window: 6000, Images: true}},
		"a loaded model first":  {Options{ports: []string{lmStudio(t, "not-loaded"), llama}}, llm.Model{ID: "compat:tiny.gguf", Window: 3072}},
		"Ollama, with tools":    {Options{ports: []string{ollama}}, llm.Model{ID: "ollama:small:7b", Window: 32768, Images: true}},
		"Ollama, loaded larger": {Options{ports: []string{llama, ollama}, Model: "ollama:chatty:1b"}, llm.Model{ID: "ollama:chatty:1b", Window: 65536}},
		"Ollama by its /v1":     {Options{BaseURL: ollama + "/v1", Model: "compat:small:7b"}, llm.Model{ID: "ollama:small:7b", Window: 32768, Images: true}},
		"another server":        {Options{BaseURL: vllm}, llm.Model{ID: "compat:big", Window: 20000, Images: true}},
		"any name will do":      {Options{BaseURL: llama + "/v1", Model: "compat:mine"}, llm.Model{ID: "compat:mine", Window: 3072}},
		"one that lists none":   {Options{BaseURL: website, Model: "compat:mine"}, llm.Model{ID: "compat:mine", Images: true}},
		"a cloud model is set aside": {Options{ports: []string{llama}, Model: "openai:x", BaseURL: "https://gateway.example/v1"},
			llm.Model{ID: "compat:tiny.gguf", Window: 3072}},
	} {
		tc.opts.Local, tc.want.Local = true, true
		same(t, name, mustOpen(t, tc.opts).Model(), tc.want)
	}
}

func TestLocalRefusals(t *testing.T) {
	ollama, website := protocolOf("ollama").serve(t).url, serving(t, nil)
	for want, opts := range map[string]Options{
		"start Ollama, llama-server or LM Studio": {ports: []string{website}, Getenv: variables("OPENAI_API_KEY", testKey)},
		"calls no cloud service":                  {BaseURL: "https://gateway.example/v1"},
		"Ollama's cloud":                          {BaseURL: ollama, Model: "ollama:far:cloud"},
		`has the model "other"`:                   {ports: []string{ollama}, Model: "ollama:other"},
		"ollama pull":                             {ports: []string{serving(t, map[string]string{"/api/tags": `{"models":[]}`})}},
	} {
		opts.Local = true
		_, err := Open(t.Context(), opts)
		holds(t, err, want)
	}
}

func TestGuessedPortsAreShownNoKey(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		same(t, "Authorization", r.Header.Get("Authorization"), "")
		fmt.Fprint(w, `{"data":[{"id":"x"}]}`)
	}))
	defer server.Close()
	found := FindLocal(t.Context(), Options{ports: []string{server.URL}, Key: testKey, Getenv: variables("MENTASK_API_KEY", testKey)})
	same(t, "servers", len(found), 1)
}

func TestAddresses(t *testing.T) {
	for value, want := range map[string]string{
		"0.0.0.0": "http://127.0.0.1:11434", ":9": "http://127.0.0.1:9", "box": "http://box:11434",
		"[::1]:9": "http://[::1]:9", "https://box/ollama": "https://box/ollama",
	} {
		same(t, "OLLAMA_HOST="+value, ollamaHost(Options{Getenv: variables("OLLAMA_HOST", value)}), want)
	}
	for address, want := range map[string]bool{
		"http://localhost:1": true, "http://[::1]": true, "http://192.168.1.2": true, "http://box.local": true, "http://box": true,
		"https://localhost.example": false, "http://203.0.113.9": false, "": false,
	} {
		same(t, address+" is nearby", isPrivateAddress(address), want)
	}
}

func TestOllamaIsToldItsWindow(t *testing.T) {
	f := protocolOf("ollama").serve(t, script{text: "a"}, script{text: "b"})
	converse(t, f.open()).step()
	same(t, "num_ctx", f.last().at("options", "num_ctx").v, any(32768.0))
	opts := f.options()
	opts.Window = 8192
	converse(t, mustOpen(t, opts)).step()
	same(t, "num_ctx", f.last().at("options", "num_ctx").v, any(8192.0))
}

func TestServerThatTruncatesThePrompt(t *testing.T) {
	reads := func(tokens int) script {
		return streams(fmt.Sprintf(`{"choices":[{"delta":{"content":"Hm."},"finish_reason":"stop"}],"usage":{"prompt_tokens":%d}}`, tokens))
	}
	f := protocolOf("compat").serve(t, reads(4096), reads(10), reads(3000), reads(3000), reads(4090), reads(8500), reads(4096))
	opts := f.options()
	opts.Window = 128_000
	c := converse(t, mustOpen(t, opts))
	c.p.(*client).local = true
	c.req.Messages[0].Text = strings.Repeat("hay ", 9000)

	failure := c.fail()
	holds(t, failure, "read only 4096 of about 90")
	same(t, "overflow", failure.Overflow && failure.Window == 4096, true)
	same(t, "window", c.p.Model().Window, 4096)

	c.step() // a count this small is made up, and says nothing
	same(t, "warnings", len(f.warnings), 0)
	c.step()
	c.step()
	same(t, "warnings", len(f.warnings), 1)
	holds(t, f.warnings, "--context-window")

	c.req.Messages = []llm.Message{{Role: llm.User, Text: strings.Repeat("hay ", 4000)}}
	c.step() // an honest count that happens to lie near a power of two
	c.req.Messages[0].Text = strings.Repeat("hay ", 9000)
	c.step()
	c.step() // a server that has read more has no such window
}

func TestCallsWrittenAsText(t *testing.T) {
	const call = `<tool_call>{"name": "read_file", "arguments": {"path": "hay.txt"}}</tool_call>`
	for _, provider := range []string{"compat", "ollama"} {
		explained := "A call looks like this:\n" + call
		f := protocolOf(provider).serve(t,
			script{reasoning: "Hm. ", text: "<think>Read it.</think>\n\nI'll read it. " + call},
			script{text: `<tool_call>{"name": "read_file", "arguments": {"pa`, cutOff: true},
			script{text: call + "\nIt holds a needle."},
			script{text: explained})
		c := converse(t, f.open())
		m := c.step().Message
		same(t, "calls", describe(m.Calls), `read_file{"path":"hay.txt"}`)
		same(t, "kept", llm.Delta{Text: m.Text, Reasoning: m.Reasoning}, llm.Delta{Text: "I'll read it.", Reasoning: "Hm. Read it."})
		same(t, "streamed", c.streamed, llm.Delta{Text: "I'll read it. ", Reasoning: "Hm. Read it."})

		same(t, "cut off", describe(c.step().Message.Calls), "!read_file{}")
		holds(t, f.last(), "tool_calls", "!tool_call\\u003e")

		m = c.step().Message
		same(t, "talked past", m.Text+c.streamed.Text+describe(m.Calls), `!read_file{"path":"hay.txt"}`)

		same(t, "an explanation", describe(c.step().Message.Calls), "")
		same(t, "streamed", c.streamed.Text, explained)
	}
	c := converse(t, protocolOf("deepseek").serve(t, script{text: call}).open())
	same(t, "a cloud model's text", c.step().Message.Text, call)
}

func TestALocalModelReadsTheUsersWordsLast(t *testing.T) {
	for local, want := range map[bool]string{true: "a note\n\nWhat is in the barn?", false: "What is in the barn?\n\na note"} {
		f := protocolOf("compat").serve(t, script{text: "Hay."})
		p := f.open()
		p.(*client).local = local
		c := converse(t, p)
		c.req.Messages[0].Note = "a note"
		c.step()
		holds(t, f.last(), strings.ReplaceAll(want, "\n", `\n`))
		same(t, "the history", c.req.Messages[0].Note, "a note")
	}
}

// paced is an adapter that runs on the test's own clock.
type paced func(ctx context.Context, draft *wire.Draft) error

func (paced) Request(llm.Request) wire.Request { return wire.Request{} }

func (p paced) Stream(ctx context.Context, _ llm.Request, draft *wire.Draft) error {
	return p(ctx, draft)
}

func TestDefaultTimeoutsSuitSlowModels(t *testing.T) {
	for _, model := range []string{"compat:x", "deepseek"} {
		synctest.Test(t, func(t *testing.T) {
			c := mustOpen(t, Options{Model: model, BaseURL: "http://127.0.0.1:1", Key: testKey}).(*client)
			slow := paced(func(ctx context.Context, draft *wire.Draft) error {
				for range 20 { // longer in all than either timeout
					time.Sleep(90 * time.Second)
					draft.AddText("hay ")
				}
				draft.Finish = wire.Complete
				return ctx.Err()
			})
			c.newAdapter = func(wire.Endpoint) wire.Adapter { return slow }
			slowScreen := func(llm.Delta) { time.Sleep(time.Hour) }
			_, err := c.Stream(t.Context(), llm.Request{}, slowScreen)
			same(t, "err", err, nil)
		})
	}
}

func TestKeepAlivesPutOffSilenceButNotForEver(t *testing.T) {
	for _, started := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			ctx, w := startStreamTimer(t.Context(), 10*time.Minute, time.Minute)
			defer w.stop()
			if started {
				w.token()
			}
			begin := time.Now()
			for !errors.Is(ctx.Err(), context.Canceled) {
				w.alive()
				time.Sleep(7 * time.Second)
			}
			same(t, "waited", time.Since(begin).Round(time.Minute), 10*time.Minute)
		})
	}
}
