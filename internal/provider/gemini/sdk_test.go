package gemini

import (
	"bytes"
	"encoding/json"
	"reflect"
	"testing"

	"google.golang.org/genai"

	"github.com/mentask-go/mentask/internal/provider/wire"
	"github.com/mentask-go/mentask/llm"
)

func encoded(t *testing.T, v any) []byte {
	t.Helper()
	data, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func decode(t *testing.T, data []byte, into any) {
	t.Helper()
	if err := json.Unmarshal(data, into); err != nil {
		t.Fatal(err)
	}
}

// A field that the SDK lacks, or spells otherwise, would not survive the round trip.
func TestEveryRequestFieldIsTheSDKs(t *testing.T) {
	r := request{
		System: &content{Parts: []part{{Text: new("system")}}}, Resume: []byte("token"),
		Tools: []tool{{[]declaration{{Name: "add", Description: "Adds.", Schema: json.RawMessage(`{"type":"object"}`)}}}},
		Contents: []content{{Role: "model", Parts: []part{{
			Text: new("text"), Thought: true, Signature: []byte("signed"), Image: &blob{[]byte("pixels"), "image/png"},
			Call:     &function{ID: "1", Name: "add", Args: json.RawMessage(`{"a":1}`)},
			Response: &function{ID: "1", Name: "add", Response: map[string]string{"output": "2"}},
		}}}},
	}
	r.Config.MaxOutputTokens, r.Config.Thinking = 9, &thinkingConfig{IncludeThoughts: true, Budget: new(512), Level: "LOW"}
	var sdk struct {
		Config   genai.GenerationConfig `json:"generationConfig"`
		System   genai.Content          `json:"systemInstruction"`
		Tools    []genai.Tool           `json:"tools"`
		Contents []genai.Content        `json:"contents"`
		Resume   []byte                 `json:"continuationToken"`
	}
	var sent, kept any
	decode(t, encoded(t, r), &sdk)
	decode(t, encoded(t, r), &sent)
	decode(t, encoded(t, sdk), &kept)
	if !reflect.DeepEqual(sent, kept) {
		t.Errorf("sent %v\nthe SDK keeps %v", sent, kept)
	}
}

func read(t *testing.T, event []byte) (*wire.Draft, error) {
	var c chunk
	decode(t, event, &c)
	draft := &wire.Draft{Emit: func(llm.Delta) {}}
	return draft, reader{draft}.chunk(&c)
}

func TestAReplyOfTheSDKsTypesIsRead(t *testing.T) {
	draft, err := read(t, encoded(t, genai.GenerateContentResponse{
		UsageMetadata: &genai.GenerateContentResponseUsageMetadata{PromptTokenCount: 9, CachedContentTokenCount: 4, CandidatesTokenCount: 2, ThoughtsTokenCount: 1},
		Candidates: []*genai.Candidate{{
			FinishReason: genai.FinishReasonContinuation, ContinuationToken: []byte("token"),
			Content: &genai.Content{Parts: []*genai.Part{
				{Text: "hm", Thought: true}, {Text: "hello"},
				{FunctionCall: &genai.FunctionCall{ID: "1", Name: "add", Args: map[string]any{"a": 1}}, ThoughtSignature: []byte("signed")},
			}},
		}},
	}))
	if err != nil || draft.Reasoning.String() != "hm" || draft.Text.String() != "hello" || draft.Usage != (llm.Usage{Input: 9, Cached: 4, Output: 3}) {
		t.Fatalf("got %+v, %v", draft, err)
	}
	if call := draft.Calls[0]; call.ID != "1" || call.Name != "add" || string(call.Arguments) != `{"a":1}` {
		t.Errorf("the call is %+v", call)
	}
	for _, stored := range []string{"token", "signed"} {
		if !bytes.Contains(encoded(t, draft.Layout), encoded(t, []byte(stored))) {
			t.Errorf("%q is not stored", stored)
		}
	}
}

// Any reason that the reader does not know counts as a refusal.
func TestFinishReasonsAreTheSDKs(t *testing.T) {
	for _, reason := range []genai.FinishReason{
		genai.FinishReasonUnspecified, genai.FinishReasonStop, genai.FinishReasonMaxTokens, genai.FinishReasonContinuation,
		genai.FinishReasonMalformedFunctionCall, genai.FinishReasonUnexpectedToolCall, genai.FinishReasonMissingThoughtSignature,
		genai.FinishReasonOther, genai.FinishReasonMalformedResponse, genai.FinishReasonTooManyToolCalls, genai.FinishReasonSafety,
	} {
		_, err := read(t, encoded(t, genai.GenerateContentResponse{Candidates: []*genai.Candidate{{FinishReason: reason}}}))
		if refused := err != nil && err.Error() == wire.Filtered(string(reason)).Error(); refused != (reason == genai.FinishReasonSafety) {
			t.Errorf("%s gives %v", reason, err)
		}
	}
}

func TestALargeNumberInACallIsNotRounded(t *testing.T) {
	const arguments = `{"id":9007199254740993,"a":1}`
	draft, err := read(t, []byte(`{"candidates":[{"content":{"parts":[{"functionCall":{"name":"get","args":`+arguments+`}}]}}]}`))
	if err != nil || string(draft.Calls[0].Arguments) != arguments {
		t.Errorf("got %s, %v", draft.Calls[0].Arguments, err)
	}
}
