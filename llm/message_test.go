package llm

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"
)

// Messages are stored in this form, so no field may be renamed or dropped.
func TestStoredMessagesLoseNoField(t *testing.T) {
	data, err := os.ReadFile("testdata/messages.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(data) {
		var m Message
		if err := json.Unmarshal(line, &m); err != nil {
			t.Fatal(err)
		}
		if again, err := json.Marshal(m); err != nil || !bytes.Equal(again, bytes.TrimSpace(line)) {
			t.Errorf("%s is written back as %s, %v", line, again, err)
		}
	}
}
