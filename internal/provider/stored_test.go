package provider

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/llm"
)

// testdata/replies.jsonl holds one stored reply for each form of llm.Message.Replay.
func TestStoredRepliesKeepTheirSignatures(t *testing.T) {
	want := map[string][]string{
		"openai":     {`"encrypted_content":"sealed-at-the-end"`, `"phase":"commentary"`, `"id":"fc_feed"`},
		"anthropic":  {`"signature":"Z29hdA=="`, `"thinking":"The \"goat\" is hungry."`},
		"gemini":     {`"thoughtSignature":"Z29hdA=="`, `"id":"w2"`},
		"openrouter": {`"reasoning_details":[{"data":"Z29hdA=="`},
		"compat":     {`"reasoning_content":"The goat first."`},
	}
	data, err := os.ReadFile("testdata/replies.jsonl")
	same(t, "err", err, nil)
	same(t, "replies", bytes.Count(data, []byte("\n")), len(want))
	for line := range bytes.Lines(data) {
		var m llm.Message
		same(t, "err", json.Unmarshal(line, &m), nil)
		provider, _, _ := strings.Cut(m.Model, ":")
		p := protocolOf(provider)
		p.check = acceptAll
		f := p.serve(t, script{text: "Done."})
		c := converse(t, f.open())
		c.add(m)
		for _, call := range m.Calls {
			c.add(llm.Message{Role: llm.Tool, CallID: call.ID, Name: call.Name, Text: "hay"})
		}
		c.step()
		holds(t, f.last(), want[provider]...)
	}
}

// The fixture's date is far ahead, so that the shipped table never replaces it.
func TestStoredCatalog(t *testing.T) {
	table := Options{DataDir: "testdata"}.Catalog()
	m, _ := table.Find("groq:barn-2")
	same(t, "model", fmt.Sprint(m), "{groq:barn-2 50000 900 [{0 1 0.5 1.25 3} {32000 2 2 2 6}] true true}")
}
