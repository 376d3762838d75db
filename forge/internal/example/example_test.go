package example

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/forge/internal/fault"
)

func TestCompare(t *testing.T) {
	boom := errors.New("boom: disk")
	for _, tc := range []struct {
		example, result string
		failure         error
		verdict         string
	}{
		{`{"want": {"a": 2.0, "b": [1e2, "<"]}}`, `{"b":[100,"\u003c"],"a":2}`, nil, ""},
		{`{"want": 9007199254740993}`, `9007199254740992`, nil, "got 9007199254740992"},
		{`{"want": {"a": [1, {"b": 2}]}}`, `{"a":[1,{"b":3}]}`, nil, "at .a[1].b got 3, want 2"},
		{`{"want": null}`, `[]`, nil, "got [], want null"},
		{`{"want": "1"}`, `1`, nil, `want "1"`},
		{`{}`, `1`, nil, ""},
		{`{}`, ``, boom, "boom"},
		{`{"want_error": "disk"}`, ``, boom, ""},
		{`{"want_error": "net"}`, ``, boom, `containing "net", got: boom`},
		{`{"want_error": ""}`, `1`, nil, "got the result 1"},
		{`{"want": 1, "want_error": ""}`, `1`, nil, ""},
		// Neither of these is the plugin's own answer.
		{`{"want_error": "limit"}`, ``, fault.New(fault.Limit, "time limit"), "time limit"},
		{`{"want_error": ""}`, ``, fault.New(fault.Unsupported, "refused"), "refused"},
	} {
		list, err := Parse([]byte("[" + tc.example + "]"))
		if err != nil {
			t.Fatal(err)
		}
		err = list[0].Compare([]byte(tc.result), tc.failure)
		if (err == nil) != (tc.verdict == "") || !strings.Contains(fmt.Sprint(err), tc.verdict) {
			t.Errorf("%s on %s: got %v, want %q", tc.example, tc.result, err, tc.verdict)
		}
	}
}

func TestParseTakesFilesAsTheyAreSaved(t *testing.T) {
	const want = "[\n  {\"input\":{\"url\":\"a//b\"},\"want\":\"<\"}\n]\n"
	messy := "// notes\r\n[{\"input\": {\"url\": \"a//b\",}, /* why */ \"want\": \"<\"},\r\n]"
	var utf16 []byte
	for _, b := range []byte(messy) {
		utf16 = append(utf16, 0, b)
	}
	for _, text := range []string{want, "\uFEFF" + messy, "\xfe\xff" + string(utf16)} {
		if list, err := Parse([]byte(text)); err != nil || string(Format(list)) != want {
			t.Errorf("%q gave %s, %v", text, Format(list), err)
		}
	}
}

func TestParseErrors(t *testing.T) {
	for text, want := range map[string]string{
		"[\n {\"want\": }]":                    "examples.json:2:11",
		`{"want": 1}`:                          "should be an array",
		`[null]`:                               "example 1: write it as",
		`[{}, {"wants": 1}]`:                   `example 2: unknown key "wants"`,
		`[{"want": 1, "want_error": "x"}]`:     "keep one",
		`[{"files": {"/etc/passwd": "text"}}]`: "outside the scratch folder",
	} {
		if _, err := Parse([]byte(text)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
