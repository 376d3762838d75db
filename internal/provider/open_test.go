package provider

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/mentask-go/mentask/internal/sys/vault"
)

func variables(pairs ...string) func(string) string {
	return func(name string) string {
		for i := 0; i < len(pairs); i += 2 {
			if pairs[i] == name {
				return pairs[i+1]
			}
		}
		return ""
	}
}

func storing(t *testing.T, provider, key string) *vault.Store {
	store := vault.NewStore(filepath.Join(t.TempDir(), "keys.json"))
	if err := store.SetInFile(provider, key); err != nil {
		t.Fatal(err)
	}
	return store
}

// serving answers each path with a fixed body.
func serving(t *testing.T, bodies map[string]string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, ok := bodies[r.URL.Path]; ok {
			fmt.Fprint(w, body)
		} else {
			http.Error(w, bodies["*"], http.StatusNotFound)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestNoModelSaysHowToGetOne(t *testing.T) {
	_, err := Open(t.Context(), Options{Getenv: variables("OPENAI_API_KEY", " ")})
	same(t, "is ErrNoModel", errors.Is(err, ErrNoModel), true)
	holds(t, err, "--local", "auth login")
	for _, s := range Services() {
		if !s.Local {
			holds(t, err, s.KeyVariables[0])
		}
		if s.DefaultModel != "" {
			same(t, s.Name+": its default is in the table", lookUpExact(Options{}.Catalog(), s, s.DefaultModel).prices != nil, true)
		}
		for _, name := range s.KeyVariables {
			same(t, name+" is kept from children", vault.IsProviderKey(name), true)
		}
	}
}

func TestChoosingModelAndKey(t *testing.T) {
	stored := storing(t, "openai", "stored-key")
	settings := map[string]Settings{"openai": {APIKey: "config-key"}, "gemini": {Err: errors.New("unused")}}
	for _, tc := range []struct {
		opts    Options
		id, key string
	}{
		{Options{Getenv: variables("ANTHROPIC_API_KEY", "a", "DEEPSEEK_API_KEY", "d\r\n")}, "deepseek:deepseek-flash", "d"},
		{Options{Getenv: variables("GOOGLE_API_KEY", "g", "GEMINI_API_KEY", `"quoted"`)}, "gemini:gemini-3.8-flash", "quoted"},
		{Options{Getenv: variables("OPENROUTER_API_KEY", "r"), Vault: stored}, "openrouter:anthropic/claude-sonnet-5.5", "r"},
		{Options{Vault: stored}, "openai:gpt-6.1-sol", "stored-key"},
		{Options{Vault: stored, Providers: settings}, "openai:gpt-6.1-sol", "config-key"},
		{Options{Model: "OpenAI", Providers: settings, Getenv: variables("OPENAI_API_KEY", "o")}, "openai:gpt-6.1-sol", "o"},
		{Options{Model: "openrouter:a/b:free", Getenv: variables("OPENROUTER_API_KEY", "r", "MENTASK_API_KEY", "m")}, "openrouter:a/b:free", "m"},
		{Options{Model: "openai:x", OwnKeyOnly: true, Getenv: variables("OPENAI_API_KEY", "o", "MENTASK_API_KEY", "m")}, "openai:x", "o"},
		{Options{Model: "compat:x", BaseURL: "http://127.0.0.1:1", Vault: stored, Getenv: variables("OPENAI_API_KEY", "o")}, "compat:x", ""},
	} {
		p := mustOpen(t, tc.opts)
		same(t, "id", p.Model().ID, tc.id)
		same(t, tc.id+": key", p.(*client).Key, tc.key)
	}
}

func TestStoredKeysAreScrubbedWhetherUsedOrNot(t *testing.T) {
	var scrubber vault.Scrubber
	mustOpen(t, Options{Model: "openai", Key: testKey, Vault: storing(t, "gemini", "another-key"), Scrubber: &scrubber})
	same(t, "scrubbed", scrubber.Scrub(testKey+" another-key"), "[secret] [secret]")
}

func TestBadConfiguration(t *testing.T) {
	key := variables("OPENAI_API_KEY", testKey)
	for want, opts := range map[string]Options{
		"PROVIDER:NAME":          {Model: "gpt-6.1-sol"},
		"set ANTHROPIC_API_KEY":  {Model: "anthropic:x", Getenv: key},
		"add --base-url":         {Model: "compat:x"},
		"name the model":         {Model: "compat:", BaseURL: "http://127.0.0.1:1"},
		"must be a full address": {Model: "compat:x", BaseURL: "localhost:1"},
		"holds a password":       {Model: "compat:x", BaseURL: "http://me:" + testKey + "@127.0.0.1:1"},
		"--model compat:NAME":    {BaseURL: "http://127.0.0.1:1"},
		"OPENAI_API_KEY cannot":  {Getenv: variables("OPENAI_API_KEY", testKey+"\nHost: x")},
		"NAME is not set":        {Getenv: key, Providers: map[string]Settings{"openai": {Err: errors.New("NAME is not set")}}},
		"both its input":         {Model: "openai:new", Getenv: key, Models: map[string]Override{"new": {Input: new(1.0)}}},
		"zero or more":           {Getenv: key, Models: map[string]Override{"gpt-6.1-sol": {Output: new(-1.0)}}},
	} {
		_, err := Open(t.Context(), opts)
		holds(t, err, want, "!"+testKey)
	}
}

func TestSettingsAndOverrides(t *testing.T) {
	f := protocolOf("compat").serve(t, script{text: "Hay."})
	opts := Options{
		Model: "compat:mine",
		Providers: map[string]Settings{"compat": {
			BaseURL: f.url + "/v1/chat/completions/", APIKey: testKey, Headers: map[string]string{"x-team": "barn"},
		}},
		Models: map[string]Override{"compat:mine": {Window: 9000, Input: new(100.0), Output: new(4000.0), Images: new(false)}},
	}
	c := converse(t, mustOpen(t, opts))
	same(t, "cost", *c.step().Usage.Cost, 0.3)
	same(t, "header", f.headers[0].Get("X-Team"), "barn")
	same(t, "window", c.p.Model().Window, 9000)
	same(t, "images", c.p.Model().Images, false)
	opts.Window = 500
	same(t, "window from the flag", mustOpen(t, opts).Model().Window, 500)
}

func TestList(t *testing.T) {
	list, err := List(t.Context(), Options{
		Getenv: variables("DEEPSEEK_API_KEY", "d"), Vault: storing(t, "gemini", "g"), ports: []string{llamaServer(t)},
		Models: map[string]Override{"deepseek:next": {Window: 5}},
	})
	same(t, "err", err, nil)
	holds(t, encode(list),
		`[{"id":"compat:tiny.gguf","window":3072,"input_price":0,`,
		`"deepseek:deepseek-flash","window":1000000,"input_price":0.3,"cached_price":0.006,"output_price":1.2,"available":true`,
		`"output_price":3.75,"available":true`,
		`"output_price":20,"available":false`,
		`"deepseek:next","window":5,"input_price":null`)
}

func TestAsk(t *testing.T) {
	url := serving(t, map[string]string{
		"/models":        `{"data":[{"id":"z","name":"Zed","context_length":7},{"id":"deepseek-flash"}]}`,
		"/v1/models":     `{"data":[{"id":"claude-next"}]}`,
		"/v1beta/models": `{"models":[{"name":"models/gemini-next","inputTokenLimit":9}]}`,
		"/api/tags":      `{"models":[{"name":"small:7b"}]}`,
		"*":              "no use for " + testKey,
	})
	for provider, want := range map[string]string{
		"deepseek":  `[{"id":"deepseek:deepseek-flash","window":1000000,"input_price":0.3`,
		"compat":    `"compat:z","window":7`,
		"anthropic": `"anthropic:claude-next","window":null`,
		"gemini":    `"gemini:gemini-next","window":9`,
		"ollama":    `"ollama:small:7b"`,
	} {
		list, err := Ask(t.Context(), Options{Model: provider, BaseURL: url, Key: testKey})
		same(t, "err", err, nil)
		holds(t, encode(list), want)
	}
	_, err := Ask(t.Context(), Options{Model: "openai", BaseURL: url + "/wrong", Key: testKey})
	holds(t, err, "no use for [secret]")
}
