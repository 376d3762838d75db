package jsonanswer

import (
	"strings"
	"testing"
)

func TestValue(t *testing.T) {
	schema, err := NewSchema([]byte(`{"type":"object","required":["n"],"properties":{"n":{"type":"integer"}}}`))
	if err != nil {
		t.Fatal(err)
	}
	for reply, want := range map[string]string{
		" {\n \"n\": 12345678901234567890 }\n":             `{"n":12345678901234567890}`,
		"```json\n{\"n\": 1}\n```":                         `{"n":1}`,
		"```go\nx\n```\nSo:\n```\r\n{\"n\": 2}\r\n```\r\n": `{"n":2}`,
		"{\"n\": 3, \"code\": \"```go\\n```\"}":            "{\"n\":3,\"code\":\"```go\\n```\"}",
		"```json\n{\"n\": 4}\n```\nHope that helps.":       `{"n":4}`,
		`{"n": "one"}`:      "does not fit",
		`{"n": 1} {"n": 2}`: "not one JSON value",
		"```":               "not one JSON value",
		"":                  "not one JSON value",
	} {
		value, err := schema.Value(reply)
		if err == nil && string(value) != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %s, %v; want %s", reply, value, err, want)
		}
	}
}

func TestDrafts(t *testing.T) {
	for version, usable := range map[string]bool{
		"http://json-schema.org/draft-04/schema#":       true,
		"http://json-schema.org/draft-07/schema":        true,
		"https://json-schema.org/draft/2020-12/schema#": true,
		"https://json-schema.org/draft/2019-09/schema":  false,
	} {
		schema, err := NewSchema([]byte(`{"$schema":"` + version + `","type":"integer"}`))
		if (err == nil) != usable {
			t.Errorf("%s: %v", version, err)
		}
		if err != nil {
			continue
		}
		if _, err := schema.Value("1"); err != nil {
			t.Errorf("%s rejects an answer that fits: %v", version, err)
		}
		if _, err := schema.Value("1.5"); err == nil {
			t.Errorf("%s accepts an answer that does not fit", version)
		}
	}
}
