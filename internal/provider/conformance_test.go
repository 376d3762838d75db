package provider

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"math"
	"net/http"
	"net/http/httptrace"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/textfile"
	"github.com/mentask-go/mentask/llm"
)

// Every test in this file runs against all seven providers.

func twoCalls() script {
	return script{reasoning: "The barn may hold hay…", text: "Let me look.", calls: []scriptedCall{
		{"call_1", "read_file", `{"path": "a<b>.txt"}`}, {"call_2", "list_dir", ""},
	}}
}

func TestStreamsTextReasoningAndParallelCalls(t *testing.T) {
	eachProtocol(t, func(t *testing.T, p protocol) {
		s := twoCalls()
		f := p.serve(t, s)
		c := converse(t, f.open())
		c.req.Messages[0].Note = "a note from the agent"
		reply := c.step()
		m := reply.Message
		same(t, "streamed", c.streamed, llm.Delta{Text: s.text, Reasoning: s.reasoning})
		same(t, "kept", llm.Delta{Text: m.Text, Reasoning: m.Reasoning}, c.streamed)
		same(t, "calls", strings.NewReplacer(`\u003c`, "<", `\u003e`, ">").Replace(describe(m.Calls)), `read_file{"path":"a<b>.txt"} list_dir{}`)
		same(t, "id", m.Calls[1].ID, "call_2")
		same(t, "model", m.Model, p.provider+":"+p.model)
		same(t, "truncated", reply.Truncated, false)
		holds(t, f.last(), "Be brief.", "What is in the barn?", "a note from the agent", "Reads.")
	})
}

func TestUsageAndCost(t *testing.T) {
	costs := map[string]float64{ // in millionths of a dollar; -1 is unknown
		"openai":     400*2 + 600*0.1 + 50*10,
		"gemini":     400*0.75 + 600*0.075 + 50*3.75,
		"deepseek":   400*0.3 + 600*0.006 + 50*1.2,
		"anthropic":  300*4 + 100*5 + 600*0.2 + 50*20,
		"openrouter": 400*2 + 600*0.1 + 50*10,
		"ollama":     0,
		"compat":     -1,
	}
	eachProtocol(t, func(t *testing.T, p protocol) {
		u := converse(t, p.serve(t, twoCalls()).open()).step().Usage
		want := llm.Usage{Input: usedInput, Cached: usedCached, Output: usedOutput, Cost: u.Cost}
		if p.provider == "ollama" {
			want.Cached = 0 // it does not say
		}
		same(t, "usage", u, want)
		cost := -1.0
		if u.Cost != nil {
			cost = *u.Cost * 1e6
		}
		if math.Abs(cost-costs[p.provider]) > 1e-6 {
			t.Errorf("cost = %v, want %v", cost, costs[p.provider])
		}
	})
}

func TestReplaysReasoningAndKeepsThePrefix(t *testing.T) {
	eachProtocol(t, func(t *testing.T, p protocol) {
		f := p.serve(t, twoCalls(), script{reasoning: "Done.", text: "Hay."}, script{text: "No."}, script{text: "No."})
		c := converse(t, f.open())
		c.step()
		c.step()
		c.add(llm.Message{Role: llm.User, Text: "Anything else?"})
		if _, err := c.try(); err != nil {
			t.Fatal(err)
		}

		// Resume: the history goes through storage, and the provider is new.
		stored, _ := textfile.EncodeJSON(c.req.Messages)
		c.p, c.req.Messages = f.open(), nil
		if err := json.Unmarshal(stored, &c.req.Messages); err != nil {
			t.Fatal(err)
		}
		c.step()
		same(t, "resumed request", f.requests[3].String(), f.requests[2].String())

		for i, later := range f.requests[1:] {
			earlier := f.requests[i]
			for field := range earlier.v.(obj) {
				before := strings.TrimSuffix(earlier.at(field).String(), "]")
				if !strings.HasPrefix(later.at(field).String(), before) {
					t.Errorf("request %d changed %s", i+1, field)
				}
			}
		}
		history := f.last().at(p.history)
		if p.provider != "gemini" { // whose thoughts come back as a signature alone
			holds(t, history, "The barn may hold hay…")
		}
		if slices.Contains([]string{"openai", "gemini", "anthropic", "openrouter"}, p.provider) {
			same(t, "signatures", strings.Count(history.String(), signature), 2)
		}
	})
}

func TestModelSwitchReplaysNothingForeign(t *testing.T) {
	eachProtocol(t, func(t *testing.T, from protocol) {
		s := twoCalls()
		s.calls[0].id = "functions.read_file:0/" + strings.Repeat("x", 60)
		first := converse(t, from.serve(t, s, script{reasoning: "Done.", text: "Hay."}).open())
		first.step()
		first.step()
		first.add(llm.Message{Role: llm.User, Text: "Go on."})
		for _, to := range protocols() {
			if to.provider == from.provider {
				continue
			}
			f := to.serve(t, script{text: "Fine."})
			c := converse(t, f.open())
			c.req.Messages = slices.Clone(first.req.Messages)
			c.step()
			holds(t, f.last(), "Let me look.", "Hay.", "!"+signature, "!may hold hay")
		}
	})
}

func TestImages(t *testing.T) {
	eachProtocol(t, func(t *testing.T, p protocol) {
		f := p.serve(t, twoCalls(), script{text: "A cow."})
		c := converse(t, f.open())
		c.req.Messages[0] = llm.Message{Role: llm.User, Images: []llm.Image{{MediaType: "image/png", Data: []byte("from the user")}}}
		c.step()
		c.req.Messages[2].Images = []llm.Image{{MediaType: "image/jpeg", Data: []byte("from the first tool")}}
		c.step()
		same(t, "Images", c.p.Model().Images, true)
		for _, data := range []string{"from the user", "from the first tool"} {
			holds(t, f.last(), base64.StdEncoding.EncodeToString([]byte(data)))
		}
	})
}

func TestBlankMessagesStayLegal(t *testing.T) {
	eachProtocol(t, func(t *testing.T, p protocol) {
		f := p.serve(t, twoCalls(), script{reasoning: "Only thought.", cutOff: true}, script{text: " \n"}, script{}, script{text: "Hay."})
		c := converse(t, f.open())
		c.step()
		c.req.Messages[2].Text = ""
		same(t, "truncated", c.step().Truncated, true)
		c.add(llm.Message{Role: llm.User, Text: " "})
		c.step()
		c.add(llm.Message{Role: llm.User, Text: "Well?"})
		c.add(llm.Message{Role: llm.User, Text: "Say something."})
		c.step()
		same(t, "text", c.step().Message.Text, "Hay.")
	})
}

func TestBrokenCallsNeverRun(t *testing.T) {
	eachProtocol(t, func(t *testing.T, p protocol) {
		if p.provider == "gemini" || p.provider == "ollama" {
			t.Skip("sends arguments as an object, which cannot be cut")
		}
		whole := scriptedCall{"a", "read_file", `{"path":"x"}`}
		f := p.serve(t,
			script{cutOff: true, calls: []scriptedCall{whole, {"b", "read_file", `{"path": "ha`}}},
			script{cutOff: true, calls: []scriptedCall{{"c", "list_dir", ""}}},
			script{calls: []scriptedCall{{"d", "read_file", `{path: x}`}, {"e", "read_file", `[1]`}, {"f", "", `{}`}, {"g", "read file!", `"{\"path\":\"y\"}"`}}},
			script{text: "Sorry."})
		c := converse(t, f.open())
		reply := c.step()
		same(t, "cut off", describe(reply.Message.Calls), `read_file{"path":"x"} !read_file{}`)
		same(t, "truncated", reply.Truncated, true)
		holds(t, reply.Message.Calls[1].Problem, "output limit")
		same(t, "cut before its arguments", describe(c.step().Message.Calls), `!list_dir{}`)
		calls := c.step().Message.Calls
		same(t, "malformed", describe(calls), `!read_file{} !read_file{} !unknown{} read file!{"path":"y"}`)
		holds(t, calls[0].Problem, "malformed", "{path: x}")
		c.step()
	})
}

func TestCallIDsAreUnique(t *testing.T) {
	eachProtocol(t, func(t *testing.T, p protocol) {
		s := script{calls: []scriptedCall{{"", "list_dir", "{}"}, {"", "list_dir", "{}"}, {"same", "list_dir", "{}"}, {"same", "read_file", "{}"}}}
		c := converse(t, p.serve(t, s, s, script{text: "Done."}).open())
		ids := map[string]bool{"": true}
		for _, call := range append(c.step().Message.Calls, c.step().Message.Calls...) {
			ids[call.ID] = true
		}
		same(t, "distinct ids", len(ids)-1, 8)
		c.step()
	})
}

func TestFailuresUnderStatus200(t *testing.T) {
	eachProtocol(t, func(t *testing.T, p protocol) {
		unfinished, failed := twoCalls(), twoCalls()
		unfinished.unfinished = true
		failed.failure = `{"type":"overloaded_error","message":"Overloaded"}`
		dropped := script{raw: func(w http.ResponseWriter, _ *http.Request) {
			p.write(w, unfinished)
			w.(http.Flusher).Flush()
			panic(http.ErrAbortHandler)
		}}
		c := converse(t, p.serve(t, unfinished, failed, dropped, answers(200, ""), answers(200, "data: {\"a\n\n"), answers(200, "<html>Welcome</html>\n")).open())
		for _, want := range []string{"ended before", "Overloaded", "broke off", "ended before", "garbled"} {
			failure := c.fail()
			holds(t, failure, p.provider+":", want)
			same(t, want+": Retry", failure.Retry, true)
		}
		failure := c.fail()
		holds(t, failure, "check the base URL", "Welcome")
		same(t, "a web page: Retry", failure.Retry, false)
	})
}

func TestOneAttemptAndTheServersDelay(t *testing.T) {
	eachProtocol(t, func(t *testing.T, p protocol) {
		f := p.serve(t, answers(429, `{"error":{"message":"slow down"}}`, "Retry-After", "7"), answers(503, "<h1>down</h1>"))
		c := converse(t, f.open())
		failure := c.fail()
		same(t, "429", *failure, llm.Error{Message: p.provider + ":" + p.model + ": slow down (HTTP 429)", Retry: true, RetryAfter: 7 * time.Second})
		same(t, "503: Retry", c.fail().Retry, true)
		same(t, "requests", len(f.requests), 2)
	})
}

// hangs sends part of a reply, and then nothing until the client leaves.
func hangs(p protocol, s script) script {
	return script{raw: func(w http.ResponseWriter, r *http.Request) {
		s.unfinished = true
		p.write(w, s)
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}}
}

func TestTimeoutsAreSeparate(t *testing.T) {
	eachProtocol(t, func(t *testing.T, p protocol) {
		opts := p.serve(t, hangs(p, script{})).options()
		opts.FirstToken, opts.Idle = 30*time.Millisecond, time.Hour
		failure := converse(t, mustOpen(t, opts)).fail()
		holds(t, failure, "no first token within 30ms", "first_token_timeout")
		same(t, "Retry", failure.Retry, true)

		opts = p.serve(t, hangs(p, script{text: "Two chunks"})).options()
		opts.FirstToken, opts.Idle = time.Hour, 30*time.Millisecond
		failure = converse(t, mustOpen(t, opts)).fail()
		holds(t, failure, "silent for 30ms", "idle_timeout")
		same(t, "Retry", failure.Retry, true)
	})
}

func TestCancel(t *testing.T) {
	eachProtocol(t, func(t *testing.T, p protocol) {
		c := converse(t, p.serve(t, hangs(p, script{text: "Two chunks"})).open())
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		if _, err := c.p.Stream(ctx, c.req, func(llm.Delta) { cancel() }); !errors.Is(err, context.Canceled) {
			t.Errorf("err = %v, want context.Canceled", err)
		}
	})
}

func TestOnlyAnUnadaptableToolIsLeftOut(t *testing.T) {
	eachProtocol(t, func(t *testing.T, p protocol) {
		f := p.serve(t, script{text: "a"}, script{text: "b"})
		c := converse(t, f.open())
		for _, tool := range [][2]string{
			{"either", `{"anyOf":[{"properties":{"url":{"type":"string","format":"uri"}}},{"properties":{"id":{"const":3}}}]}`},
			{"tree", `{"$schema":"x","type":"object","properties":{"kids":{"type":"array","items":{"$ref":"#"}},"n":{"oneOf":[{"exclusiveMinimum":0}]}}}`},
			{"bare", `{"type":"object"}`},
			{"far", `{"type":"object","properties":{"a":{"$ref":"https://example.com/a.json"}}}`},
			{"has.dot", `{}`},
		} {
			c.req.Tools = append(c.req.Tools, llm.ToolSpec{Name: tool[0], Schema: json.RawMessage(tool[1])})
		}
		c.step()
		holds(t, f.last().at("tools"), "read_file", "either", "url", "tree", "kids", "bare", "!far", "!has.dot")

		for i := range 600 {
			c.req.Tools = append(c.req.Tools, llm.ToolSpec{Name: fmt.Sprint("extra", i), Schema: json.RawMessage("{}")})
		}
		c.req.Messages = c.req.Messages[:1]
		c.step()
		same(t, "declared", strings.Count(f.last().at("tools").String(), `"name"`), limits.DeclaredTools)
		holds(t, f.warnings[0], `"far"`, "example.com/a.json")
		holds(t, f.warnings[1], `"has.dot"`, "letters")
		holds(t, f.warnings[2:], "at most 128", `!"far"`)
	})
}

func TestKeysStayOutOfErrorsAndTheDebugLog(t *testing.T) {
	eachProtocol(t, func(t *testing.T, p protocol) {
		var debug bytes.Buffer
		opts := p.serve(t, script{text: "Hay."}, answers(401, `{"error":{"message":"Incorrect key: `+testKey+`"}}`)).options()
		opts.Debug = &debug
		c := converse(t, mustOpen(t, opts))
		c.req.Messages[0].Text = "my key is " + testKey
		c.step()
		c.add(llm.Message{Role: llm.User, Text: "More."})
		failure := c.fail()
		same(t, "Retry", failure.Retry, false)
		holds(t, failure, "Incorrect key: [secret]", "check the key given", "!"+testKey)
		holds(t, debug.String(), "> POST", p.path, "my key is [secret]", "< 200 OK", `"Ha"`, "< 401", "!"+testKey)
	})
}

func TestSDKsIgnoreTheEnvironmentAndLogNothing(t *testing.T) {
	elsewhere := protocolOf("compat").serve(t) // fails the test if it is called
	for _, name := range []string{"OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "OLLAMA_HOST"} {
		t.Setenv(name, elsewhere.url)
	}
	for _, name := range []string{"OPENAI_API_KEY", "GOOGLE_API_KEY", "GEMINI_API_KEY", "GOOGLE_GENAI_API_VERSION", "GOOGLE_CLOUD_PROJECT"} {
		t.Setenv(name, "from-the-environment")
	}
	t.Setenv("GOOGLE_GENAI_USE_VERTEXAI", "1")
	var logged bytes.Buffer
	log.SetOutput(&logged)
	defer log.SetOutput(os.Stderr)
	eachProtocol(t, func(t *testing.T, p protocol) {
		c := converse(t, p.serve(t, script{failure: `{"message":"boom"}`}, twoCalls()).open())
		holds(t, c.fail(), "boom")
		c.step()
	})
	same(t, "log", logged.String(), "")
}

func TestConcurrentStreams(t *testing.T) {
	eachProtocol(t, func(t *testing.T, p protocol) {
		provider := p.serve(t, slices.Repeat([]script{twoCalls()}, 4)...).open()
		var wg sync.WaitGroup
		for range 4 {
			wg.Go(func() {
				if reply, err := converse(t, provider).try(); err != nil || len(reply.Message.Calls) != 2 {
					t.Errorf("got %+v, %v", reply, err)
				}
			})
		}
		wg.Wait()
	})
}

func TestConnectionsAreUsedAgain(t *testing.T) {
	eachProtocol(t, func(t *testing.T, p protocol) {
		answer := p.render(script{text: strings.Repeat("hay ", 2000)})
		c := converse(t, replying(t, p, func() []byte { return answer }))
		var reused atomic.Bool
		ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{GotConn: func(info httptrace.GotConnInfo) { reused.Store(info.Reused) }})
		for tries := 0; !reused.Load(); tries++ { // a connection comes free in the background
			if _, err := c.p.Stream(ctx, c.req, nil); err != nil || tries == 100 {
				t.Fatalf("no connection was used twice in %d requests: %v", tries, err)
			}
		}
	})
}

func TestCheck(t *testing.T) {
	eachProtocol(t, func(t *testing.T, p protocol) {
		f := p.serve(t, script{reasoning: "Hm", cutOff: true}, answers(404, `{"error":{"message":"no such model"}}`))
		model, err := Check(t.Context(), f.options())
		same(t, "err", err, nil)
		same(t, "id", model.ID, p.provider+":"+p.model)
		_, err = Check(t.Context(), f.options())
		holds(t, err, "no such model", "mentask models "+p.provider)
	})
}
