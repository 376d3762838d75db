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
		`{"n": "one"}`:                                     "does not fit",
		`{"n": 1} {"n": 2}`:                                "not one JSON value",
		"```":                                              "not one JSON value",
		"":                                                 "not one JSON value",
	} {
		value, err := schema.Value(reply)
		if err == nil && string(value) != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %s, %v; want %s", reply, value, err, want)
		}
	}
}
