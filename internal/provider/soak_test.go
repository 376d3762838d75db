package provider

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/sys/textfile"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/orchestrator"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

const (
	soakSeed  = 17
	soakSteps = 300
	// The servers count four bytes of text as a token. The agent is not told this window.
	soakWindow = 9000
	// soakPictureBytes is more than three pictures, in base64.
	soakPictureBytes = 20_000
	// soakRateLimits bounds them, since each costs half a second.
	soakRateLimits = 3
)

// TestSoak runs one long conversation for each protocol, through the real loop.
// It changes to another protocol's model now and then. Every server is strict,
// and fails the test if it must refuse a request for a known rule.
func TestSoak(t *testing.T) {
	nearly := protocolOf("compat")
	nearly.provider, nearly.check = "nearly", func(f *fake, r *http.Request, body node) error {
		body.v.(obj)["stream_options"] = obj{"include_usage": true} // the one rule of OpenAI's that it lacks
		return checkChat(f, r, body)
	}
	all := append(protocols(), nearly)
	var wg sync.WaitGroup // they mostly wait, so more run at once than t.Parallel allows
	for i, p := range all {
		wg.Go(func() {
			t.Run(p.provider, func(t *testing.T) { newSoak(t, uint64(i), p, all[(i+1)%len(all)]).run() })
		})
	}
	wg.Wait()
}

type soak struct {
	t       *testing.T
	options Options
	models  []string

	mu        sync.Mutex
	random    *rand.Rand
	stored    [][]byte
	steps     int
	seen      map[string]int
	refusals  []map[string]int
	interrupt context.CancelFunc
	// cutThought is reasoning that was cut off, and must be in the next request.
	cutThought string
	cutLast    bool
}

func newSoak(t *testing.T, stream uint64, protocols ...protocol) *soak {
	s := &soak{t: t, random: rand.New(rand.NewPCG(soakSeed, stream)), seen: map[string]int{}}
	s.options = Options{Key: testKey, DataDir: t.TempDir(), Providers: map[string]Settings{}, Models: map[string]Override{"nearly:some-model": {MaxOutput: 900}}}
	for _, p := range protocols {
		f := &fake{protocol: p, t: t, next: s.answer}
		server := httptest.NewServer(f)
		t.Cleanup(server.Close)
		url := server.URL + p.base
		if p.provider == "nearly" {
			var refusals map[string]int
			url, refusals = objecting(f, chatObjections())
			s.refusals = append(s.refusals, refusals)
		}
		s.options.Providers[p.provider] = Settings{BaseURL: url}
		s.models = append(s.models, p.provider+":"+p.model)
	}
	return s
}

func (s *soak) roll(n int) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.random.IntN(n)
}

func (s *soak) note(what string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.seen[what]++
}

func (s *soak) open(model int) llm.Provider {
	opts := s.options
	opts.Model = s.models[model]
	return mustOpen(s.t, opts)
}

func (s *soak) run() {
	registry := tools.NewRegistry(tools.Options{Gate: func(context.Context, trust.Request) (trust.Grant, error) { return trust.Grant{}, nil }})
	picture := noise(64, 64)
	type input struct {
		Path string `json:"path"`
	}
	read := tools.New("read_file", "Reads.", nil, func(_ context.Context, _ *tools.Call, in input) (tools.Result, error) {
		if strings.HasSuffix(in.Path, ".png") {
			return tools.Result{Content: in.Path, Images: []llm.Image{picture}}, nil
		}
		return tools.Result{Content: strings.Repeat(in.Path+"\n", 200)}, nil
	})
	registry.Set("soak", []tools.Tool{read}, nil)
	opts := orchestrator.Options{
		Provider: s.open(0), Tools: registry, Store: s, Effort: "high",
		Opening: func(context.Context, string) llm.Message {
			return llm.Message{Text: "Be brief.", Note: "A note.", Tools: []llm.ToolSpec{{Name: read.Name, Description: "Reads.", Schema: read.Schema}}}
		},
		Emit: func(e event.Event) {
			if e.Type == event.Notice {
				s.note(e.Kind)
			}
		},
	}
	var c *orchestrator.Conversation
	for turn, model := 0, 0; s.steps < soakSteps; turn++ {
		switch n := s.roll(6); {
		case c == nil || n == 0:
			var err error
			opts.Provider = s.open(model)
			if c, err = orchestrator.New(s.t.Context(), opts); err != nil {
				s.t.Fatal(err)
			}
			opts.ID = c.ID()
			s.note("resume")
		case n == 1 || model == 1 && n == 2:
			model = 1 - model
			c.SetProvider(s.open(model))
			s.note("change of model")
		}
		prompt := llm.Message{Text: fmt.Sprint("Chore ", turn)}
		if s.roll(4) == 0 {
			prompt.Images = []llm.Image{picture}
		}
		ctx, cancel := context.WithCancel(s.t.Context())
		s.mu.Lock()
		s.interrupt = cancel
		s.mu.Unlock()
		done, err := c.Run(ctx, prompt)
		if done.Reason != "completed" && (ctx.Err() == nil || !errors.Is(err, context.Canceled)) {
			s.t.Fatalf("at step %d the turn ended as %s: %v", s.steps, done.Reason, err)
		}
		cancel()
	}
	s.verify()
}

func (s *soak) verify() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.t.Log(s.seen, s.refusals)
	for _, what := range []string{
		"handoff", "overflow", "too large", "rate limit", "cut text", "cut thinking", "cut call", "interrupt", "resume", "change of model",
	} {
		same(s.t, what+" happened", s.seen[what] > 0, true)
	}
	for _, refusals := range s.refusals {
		same(s.t, "some form was refused", len(refusals) > 0, true)
		for name, n := range refusals {
			same(s.t, name+": refusals", n, 1)
		}
	}
}

// measure returns the bytes of text and of pictures in a request.
func measure(v any) (text, pictures int) {
	var inner []any
	switch v := v.(type) {
	case string:
		if strings.Contains(v, "iVBORw0KGgo") || strings.HasPrefix(strings.TrimPrefix(v, "data:image/jpeg;base64,"), "/9j/") {
			return 0, len(v)
		}
		return len(v), 0
	case []any:
		inner = v
	case obj:
		for _, value := range v {
			inner = append(inner, value)
		}
	}
	for _, value := range inner {
		t, p := measure(value)
		text, pictures = text+t, pictures+p
	}
	return text, pictures
}

// answer is the model.
func (s *soak) answer(p protocol, body node) script {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch text, pictures := measure(body.v); {
	case pictures > soakPictureBytes:
		s.seen["too large"]++
		return answers(413, "")
	case text/4 > soakWindow:
		s.seen["overflow"]++
		return answers(400, says(fmt.Sprintf("The maximum prompt length is %d but the request contains %d tokens.", soakWindow, text/4)))
	case !body.has("tools"):
		return script{reasoning: "Sum up.", text: "Chores were done."}
	}
	holds(s.t, body, s.cutThought)
	s.steps++
	name := fmt.Sprint("bale", s.steps)
	reply := script{reasoning: "About " + name + "."}
	call := func(i int, ending string) scriptedCall {
		return scriptedCall{fmt.Sprint("call_", s.steps, "_", i), "read_file", fmt.Sprintf(`{"path":"%s-%d%s"}`, name, i, ending)}
	}
	n, afterCut := s.random.IntN(20), s.cutLast
	s.cutThought, s.cutLast = "", false
	switch {
	case n == 0 && s.seen["rate limit"] < soakRateLimits:
		if s.seen["rate limit"]++; s.steps%2 == 0 {
			return answers(429, says("Slow down."), "Retry-After-Ms", "1")
		}
		reply.failure = `{"code":"rate_limit_exceeded","message":"Rate limit reached. Please try again in 1ms."}`
	case n == 1 && !afterCut:
		s.seen["cut text"]++
		reply.text, reply.cutOff, s.cutLast = "Half of", true, true
	case n == 2 && !afterCut:
		s.seen["cut thinking"]++
		reply.cutOff, s.cutLast, s.cutThought = true, true, reply.reasoning
	case n == 3:
		s.seen["cut call"]++
		reply.cutOff, reply.calls = true, []scriptedCall{call(0, ""), call(1, "")}
		reply.calls[1].arguments = `{"pa`
	case n == 4:
		s.seen["interrupt"]++
		reply.unfinished = true
		interrupt := s.interrupt
		return script{raw: func(w http.ResponseWriter, r *http.Request) {
			p.write(w, reply)
			interrupt()
			<-r.Context().Done()
		}}
	case n < 8:
		reply.text = "Done with " + name + "."
	case n < 11:
		reply.calls = []scriptedCall{call(0, ".png"), call(1, "")}
	case n < 13:
		reply = script{text: "Next.", calls: []scriptedCall{call(0, "")}}
	default:
		reply.calls = []scriptedCall{call(0, "")}
	}
	return reply
}

// Append and Load are a store that keeps JSON, as the database does.
func (s *soak) Append(_ context.Context, _ string, msgs ...llm.Message) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, m := range msgs {
		if m.Role == llm.System {
			s.stored = nil
		}
		data, err := textfile.EncodeJSON(m)
		if err != nil {
			return err
		}
		s.stored = append(s.stored, data)
	}
	return nil
}

func (s *soak) Load(context.Context, string) ([]llm.Message, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	msgs := make([]llm.Message, len(s.stored))
	for i, data := range s.stored {
		if err := json.Unmarshal(data, &msgs[i]); err != nil {
			return nil, err
		}
	}
	return msgs, nil
}
