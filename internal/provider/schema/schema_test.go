package schema

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func TestAdapt(t *testing.T) {
	const tree = `{"type":"object","properties":{"root":{"$ref":"#/$defs/n"}},"$defs":{"n":{"type":"object","properties":{"next":{"$ref":"#/$defs/n"}}}}}`
	const ordered = `{"type": "object", "properties": {"path": {"type": "string"}, "format": {"default": {"const": 1}}}}`
	for _, tc := range []struct {
		name     string
		dialect  Dialect
		in, want string
	}{
		{"nothing", Full, ``, `{"properties":{},"type":"object"}`},
		{"no properties", Full, `{"type":"object","required":null}`, `{"properties":{},"type":"object"}`},
		{"bytes and order are kept", Simple, ordered, ordered},
		{"references stay", Full, tree, tree},
		{"references are written out", Simple, tree, `{"properties":{"root":{"properties":{"next":{"type":"object"}},"type":"object"}},"type":"object"}`},
		{"a root reference", Full, `{"$ref":"#/definitions/a~1b","definitions":{"a/b":{"properties":{"x":true}}}}`, `{"properties":{"x":{}},"type":"object"}`},
		{"an array needs items", Full, `{"type":"object","properties":{"a":{"type":["array","null"]}}}`,
			`{"properties":{"a":{"items":{},"type":["array","null"]}},"type":"object"}`},
		{"root oneOf", Full, `{"oneOf":[{"properties":{"op":{"const":"get"},"id":{}},"required":["op","id"]},{"properties":{"op":{"const":"list"}},"required":["op"]},{"type":"null"}]}`,
			`{"properties":{"id":{},"op":{"anyOf":[{"enum":["get"]},{"enum":["list"]}]}},"required":["op"],"type":"object"}`},
		{"root allOf", Full, `{"allOf":[{"properties":{"a":{}},"required":["a"]},{"properties":{"b":{}},"required":["b"]}]}`,
			`{"properties":{"a":{},"b":{}},"required":["a","b"],"type":"object"}`},
		{"simple keywords", Simple, `{"$schema":"x","properties":{"n":{"format":"int64","exclusiveMinimum":0,"maximum":9007199254740993}}}`,
			`{"properties":{"n":{"maximum":9007199254740993}},"type":"object"}`},
	} {
		if got, err := Adapt(json.RawMessage(tc.in), tc.dialect); err != nil || string(got) != tc.want {
			t.Errorf("%s: got %s, %v\nwant %s", tc.name, got, err, tc.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	doubling := `{"$ref":"#/$defs/0","$defs":{"40":{}`
	for i := range 40 {
		doubling += fmt.Sprintf(`,"%d":{"properties":{"a":{"$ref":"#/$defs/%d"},"b":{"$ref":"#/$defs/%[2]d"}}}`, i, i+1)
	}
	for in, want := range map[string]string{
		`{"type":`:                      "not valid JSON",
		`[]`:                            "not an object",
		`{"type":"array"}`:              "type array",
		`{"anyOf":[{"type":"string"}]}`: "no branch",
		`{"properties":{"a":{"$ref":"#/$defs/gone"}}}`: "#/$defs/gone",
		doubling + "}}": "more than",
	} {
		if _, err := Adapt(json.RawMessage(in), Full); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50s: err = %v, want %q", in, err, want)
		}
	}
}

func FuzzAdapt(f *testing.F) {
	f.Add(`{"anyOf":[{"$ref":"#"},{"type":["object"],"required":[{}],"properties":{"a":{"items":[1],"const":{}}}}],"required":[[]]}`)
	f.Fuzz(func(t *testing.T, in string) {
		for _, dialect := range []Dialect{Full, Simple} {
			out, err := Adapt(json.RawMessage(in), dialect)
			var root map[string]json.RawMessage
			if err == nil && (json.Unmarshal(out, &root) != nil || root["properties"] == nil || root["type"] == nil || root["anyOf"] != nil) {
				t.Errorf("got %s", out)
			}
		}
	})
}
