package provider

import (
	"fmt"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/internal/provider/quirk"
	"github.com/mentask-go/mentask/llm"
)

func TestWhereRequestsGo(t *testing.T) {
	const gateway = "http://127.0.0.1:1"
	at := func(name, address string) map[string]Settings { return map[string]Settings{name: {BaseURL: address}} }
	openai := variables("OPENAI_API_KEY", testKey, "OPENAI_BASE_URL", gateway+"/v1")
	for _, tc := range []struct {
		opts Options
		want string
	}{
		{Options{Getenv: openai}, gateway + "/v1"},
		{Options{Getenv: openai, Providers: at("openai", gateway+"/own/responses")}, gateway + "/own"},
		{Options{Getenv: openai, Key: "another-key"}, "https://api.openai.com/v1"},
		{Options{Getenv: variables("OPENAI_BASE_URL", gateway), Vault: storing(t, "openai", testKey)}, "https://api.openai.com/v1"},
		{Options{Getenv: variables("ANTHROPIC_API_KEY", testKey, "ANTHROPIC_BASE_URL", gateway+"/claude/v1/", "OPENAI_BASE_URL", "x")}, gateway + "/claude"},
		{Options{Model: "anthropic", Key: testKey, BaseURL: gateway + "/v1/messages"}, gateway},
		{Options{Model: "gemini", Key: testKey, BaseURL: gateway + "/v1beta"}, gateway},
		{Options{Model: "azure:mine", Getenv: variables("AZURE_OPENAI_API_KEY", testKey, "AZURE_OPENAI_ENDPOINT", gateway+"/")}, gateway + "/openai/v1"},
		{Options{Getenv: variables("MISTRAL_API_KEY", testKey)}, "https://api.mistral.ai/v1"},
		{Options{Getenv: variables("GROQ_API_KEY", "g"), Vault: storing(t, "deepseek", testKey)}, "https://api.deepseek.com"},
	} {
		same(t, "base URL", mustOpen(t, tc.opts).(*client).BaseURL, tc.want)
	}
}

func TestAzureDeploymentWithAQuery(t *testing.T) {
	p := protocolOf("compat")
	p.path = "/openai/deployments/mine/chat/completions"
	p.check = func(f *fake, r *http.Request, body node) error {
		same(t, "query", r.URL.RawQuery, "api-version=2026-01-01")
		same(t, "key", r.Header.Get("Api-Key"), testKey)
		return checkChat(f, r, body)
	}
	f := p.serve(t, script{text: "Hay."})
	converse(t, mustOpen(t, Options{Model: "azure:mine", Key: testKey, BaseURL: f.url + p.path + "?api-version=2026-01-01"})).step()

	_, err := Open(t.Context(), Options{Model: "compat:x", BaseURL: f.url + "?api_key=" + testKey})
	holds(t, err, "holds a password or a key", "!"+testKey)
}

func TestNamedProviders(t *testing.T) {
	for protocol, provider := range map[string]string{"": "compat", "responses": "openai", "anthropic": "anthropic", "gemini": "gemini"} {
		f := protocolOf(provider).serve(t, twoCalls(), script{text: "Hay."})
		c := converse(t, mustOpen(t, Options{Model: "Work:" + f.model, Providers: map[string]Settings{
			"work": {Protocol: protocol, BaseURL: f.url + f.base, KeyCommand: "printf '%s\\nlogin: me\\n' " + testKey},
		}}))
		same(t, "model", c.step().Message.Model, "work:"+f.model)
		c.step()
	}
	c := mustOpen(t, Options{Model: "compat:mistral-large-latest", BaseURL: "https://api.mistral.ai/v1"}).(*client)
	same(t, "a known service under another name", c.form.quirks.Has(quirk.ShortIDs) && !Unpriced(c), true)
}

func TestKeyCommand(t *testing.T) {
	file := filepath.Join(t.TempDir(), "token")
	setToken := func(token string) { same(t, "write", os.WriteFile(file, []byte(token+"\r\n"), 0o600), nil) }
	f := protocolOf("compat").serve(t, script{text: "Hay."}, answers(401, says("no")), answers(401, says("no")))
	opts := Options{Model: "work:x", Environ: []string{"TOKEN=" + file, "PATH=" + os.Getenv("PATH")}}
	opts.Providers = map[string]Settings{"work": {BaseURL: f.url + f.base, KeyCommand: `cat "$TOKEN"`}}
	_, err := Open(t.Context(), opts)
	holds(t, err, "api_key_command in [providers.work] failed", "No such file")

	setToken(expiredKey)
	c := converse(t, mustOpen(t, opts))
	setToken(testKey)
	c.step()
	holds(t, c.fail(), "check api_key_command")
}

func TestModelsOutsideTheTable(t *testing.T) {
	for _, tc := range []struct {
		model, shape, told string
		window             int
		priced             bool
	}{
		{"openai:gpt-6.2-sol", "gpt-6.2-sol", "", 922_000, true},
		{"anthropic:claude-opus-5-9", "claude-opus-5-5", "window, prices and request shape of anthropic:claude-opus-5-5", 1_000_000, true},
		{"anthropic:claude-opus-5-5-20991231", "claude-opus-5-5", "", 1_000_000, true},
		{"anthropic:claude-haiku-4-9", "claude-haiku-4-5", "claude-haiku-4-5", 200_000, true},
		{"anthropic:claude-sonata-9", "claude-opus-5-5", "the window and request shape", 1_000_000, false},
		{"openai:gpt-12-luna", "gpt-6-luna", "gpt-6-luna", 922_000, true},
		{"openrouter:google/gemini-3.8-flash:nitro", "gemini-3.8-flash", "", 1_048_576, true},
		{"work:us.anthropic.claude-sonnet-5-5-v1:0", "claude-sonnet-5-5", "claude-sonnet-5-5", 1_000_000, true},
		{"work:deployment", "gpt-6.1-sol", "", 922_000, true},
		{"work:gpt-oss-120b", "gpt-oss-120b", "", 0, false},
		{"openai:barn-1", "barn-1", "", 0, false},
	} {
		var told string
		c := mustOpen(t, Options{
			Model: tc.model, Key: testKey, Warn: func(text string) { told = text },
			Providers: map[string]Settings{"work": {BaseURL: "https://llm.example.com"}},
			Models:    map[string]Override{"work:deployment": {Like: "openai:gpt-6.1-sol"}},
		}).(*client)
		same(t, tc.model, fmt.Sprint(c.Shape, c.Model().Window, !Unpriced(c), told != ""), fmt.Sprint(tc.shape, tc.window, tc.priced, tc.told != ""))
		holds(t, told, tc.told)
	}
	_, err := Open(t.Context(), Options{Model: "openai:x", Key: testKey, Models: map[string]Override{"x": {Like: "nonsense"}}})
	holds(t, err, `like names "nonsense"`)
}

func TestPriceTiers(t *testing.T) {
	prices := mustOpen(t, Options{Model: "openai:gpt-6.1-sol", Key: testKey}).(*client).facts.prices
	for input, want := range map[int]float64{272_000: 0.172*2 + 0.1*0.1 + 0.01*10, 600_000: 0.5*4 + 0.1*0.2 + 0.01*15} {
		if got := *prices.Cost(llm.Usage{Input: input, Cached: 100_000, Output: 10_000}, 0); math.Abs(got-want) > 1e-9 {
			t.Errorf("%d tokens cost %v, want %v", input, got, want)
		}
	}
}

func TestUpdateCatalog(t *testing.T) {
	const talks = `"mode":"chat","supports_function_calling":true`
	url := serving(t, map[string]string{"/empty": "{}", "/new": `{"sample": 7,
		"groq/barn-2":{"litellm_provider":"groq",` + talks + `,"max_input_tokens":5e4,"max_output_tokens":"unknown","input_cost_per_token":1e-6,
			"output_cost_per_token":3e-6,"input_cost_per_token_above_32k_tokens":2e-6,"output_cost_per_token_above_32k_tokens":6e-6},
		"groq/barn-1":{"litellm_provider":"groq",` + talks + `,"deprecation_date":"2020-01-01"},
		"groq/vectors":{"litellm_provider":"groq","mode":"embedding"}}`})
	opts := Options{Model: "groq:barn-2", Key: testKey, DataDir: t.TempDir(), ports: []string{}, Getenv: variables("GROQ_API_KEY", testKey)}
	table, path, err := UpdateCatalog(t.Context(), opts, url+"/new")
	same(t, "err", err, nil)
	same(t, "models", len(table.Models), 2)
	for _, source := range []string{url + "/empty", url + "/missing", path} {
		_, _, err = UpdateCatalog(t.Context(), opts, source)
		holds(t, err, "was not changed")
	}
	c := mustOpen(t, opts).(*client)
	same(t, "window", c.Model().Window, 50_000)
	same(t, "cost", *c.facts.prices.Cost(llm.Usage{Input: 1e6, Output: 1e6}, 0), 8.0)
	list, _ := List(t.Context(), opts)
	holds(t, encode(list), "groq:barn-2", "openai:gpt-6.1-sol", "!barn-1", "!vectors")

	data, _ := os.ReadFile(path)
	same(t, "write", os.WriteFile(path, []byte(strings.Replace(string(data), table.Date, "2001-01-01", 1)), 0o600), nil)
	same(t, "window, once the shipped table is newer", mustOpen(t, opts).Model().Window, 0)
}

func TestAServicesOwnListingIsKept(t *testing.T) {
	for listing, window := range map[string]int{
		`{"data":[{"id":"barn","context_length":70000,"top_provider":{"max_completion_tokens":900},"pricing":{"prompt":"0.000002","completion":"0.00001"}}]}`: 70_000,
		`[{"id":"barn","context_window":60000,"max_completion_tokens":900}]`:                                                                                  60_000,
	} {
		opts := Options{Model: "openrouter:barn", Key: testKey, DataDir: t.TempDir(), BaseURL: serving(t, map[string]string{"/models": listing})}
		_, err := Ask(t.Context(), opts)
		same(t, "err", err, nil)
		c := mustOpen(t, opts).(*client)
		same(t, "limits", [2]int{c.Model().Window, c.facts.maxOutput}, [2]int{window, 900})
		same(t, "priced", c.facts.prices != nil, strings.Contains(listing, "pricing"))
	}
}
