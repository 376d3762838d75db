package acp

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/sys/vault"
)

func (e *fakeEditor) CreateElicitation(_ context.Context, req sdk.CreateElicitationRequest) (sdk.CreateElicitationResponse, error) {
	content := map[string]sdk.ElicitationContentValue{"answer": sdk.NewElicitationContentValueString(string(e.note(req)))}
	return sdk.CreateElicitationResponse{Accept: &sdk.CreateElicitationAccept{Action: "accept", Content: content}}, nil
}

func wantCode(t *testing.T, err error, code int) {
	t.Helper()
	if failure, ok := errors.AsType[*sdk.RequestError](err); !ok || failure.Code != code {
		t.Errorf("got %v, want the code %d", err, code)
	}
}

func wantJSON(t *testing.T, v any, parts ...string) {
	t.Helper()
	data, _ := json.Marshal(v)
	for _, part := range parts {
		if !strings.Contains(string(data), part) {
			t.Errorf("%s is missing from %.2000s", part, data)
		}
	}
}

func TestAMissingKeyAsksForAuthentication(t *testing.T) {
	for _, model := range []string{"", "deepseek"} {
		var keys *vault.Store
		e := newEditor(t, func(o *app.Options) { o.Flags.Model, keys = model, vault.NewStore(o.Dirs.KeyFile()) })
		hello, err := e.Initialize(t.Context(), sdk.InitializeRequest{
			ProtocolVersion: sdk.ProtocolVersionNumber, ClientCapabilities: sdk.ClientCapabilities{Auth: sdk.AuthCapabilities{Terminal: true}},
		})
		e.must(err)
		wantJSON(t, hello.AuthMethods, `"type":"terminal"`, `"--login"`, `"id":"key"`)
		_, err = e.NewSession(t.Context(), sdk.NewSessionRequest{Cwd: e.dir, McpServers: []sdk.McpServer{}})
		wantCode(t, err, authRequired)
		_, err = e.Authenticate(t.Context(), sdk.AuthenticateRequest{MethodId: existingKey})
		wantCode(t, err, authRequired)

		e.must(keys.SetInFile("deepseek", "fake-otter-4417"))
		_, err = e.Authenticate(t.Context(), sdk.AuthenticateRequest{MethodId: existingKey})
		e.must(err)
		if got := e.start().turn("", "status 401 wrong key"); !strings.Contains(got, "-32000") {
			t.Errorf("a refused key gave %s", got)
		}
	}
}

func TestARefusalIsAStopReasonAndLeavesTheHistory(t *testing.T) {
	e := newEditor(t).start()
	if got := e.turn("", "say I cannot\nfinish content_filter", sdk.TextBlock("a forbidden wish")); got != "refusal" {
		t.Errorf("the turn ended as %s", got)
	}
	if got := e.turn("", "reject forbidden\nsay Gladly."); got != "end_turn" {
		t.Errorf("the next ended as %s", got)
	}
}

func TestPickers(t *testing.T) {
	e := newEditor(t, func(o *app.Options) { o.Environ = append(o.Environ, "DEEPSEEK_API_KEY=fake-otter-4417") })
	opened, err := e.NewSession(t.Context(), sdk.NewSessionRequest{Cwd: e.dir, McpServers: []sdk.McpServer{}})
	e.must(err)
	e.id = opened.SessionId
	wantJSON(t, opened.ConfigOptions, `"category":"model","currentValue":"compat:test"`, `"value":"deepseek:deepseek-flash"`)
	set := func(id sdk.SessionConfigId, value sdk.SessionConfigValueId) (sdk.SetSessionConfigOptionResponse, error) {
		return e.SetSessionConfigOption(t.Context(), sdk.SetSessionConfigOptionRequest{
			ValueId: &sdk.SetSessionConfigOptionValueId{SessionId: e.id, ConfigId: id, Value: value},
		})
	}
	for id, value := range map[sdk.SessionConfigId]sdk.SessionConfigValueId{"model": "compat:other", "thought_level": "high", "mode": "readonly"} {
		res, err := set(id, value)
		e.must(err)
		wantJSON(t, res, `"currentValue":"`+string(value)+`"`, `"value":"compat:test"`)
		_, err = set(id, "nonsense")
		wantCode(t, err, invalidParams)
	}
	_, err = set("model", "anthropic")
	wantCode(t, err, authRequired)
	e.turn("", "say Hello.")
	wantJSON(t, json.RawMessage(e.model.Requests()[0].Body), `"model":"other"`, `"reasoning_effort":"high"`)
}

func TestQuestionsReachAnEditorThatHasForms(t *testing.T) {
	e := newEditor(t)
	_, err := e.Initialize(t.Context(), sdk.InitializeRequest{
		ProtocolVersion:    sdk.ProtocolVersionNumber,
		ClientCapabilities: sdk.ClientCapabilities{Elicitation: &sdk.ElicitationCapabilities{Form: &sdk.ElicitationFormCapabilities{}}},
	})
	e.must(err)
	e.start().turn("oats", `call ask_user {"question": "Which feed?", "options": ["hay", "oats"]}`+"\nexpect ^oats$\nsay Oats it is.")
	if !e.saw(`"message":"Which feed?"`, `"enum":["hay","oats"]`) {
		t.Errorf("the editor saw %q", e.seen)
	}
}
