package textfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unicode/utf8"

	"github.com/tailscale/hujson"
)

// DecodeJSON reads data into v. The data may be in any form that [Decode]
// takes, and may hold comments and trailing commas. A fault is an [*Error] in
// the file called name.
func DecodeJSON(name string, data []byte, v any) error {
	text, err := Decode(data)
	if err != nil {
		return inFile(name, err)
	}
	if json.Valid(text) {
		return jsonError(name, text, 0, json.Unmarshal(text, v))
	}
	tree, err := ParseJSON(name, text)
	if err != nil {
		return err
	}
	return DecodeJSONValue(name, text, tree, v)
}

// ParseJSON parses decoded text into a tree that keeps its comments and layout.
func ParseJSON(name string, text []byte) (hujson.Value, error) {
	// The parser wants a newline after a last comment.
	tree, err := hujson.Parse(append(slices.Clip(text), '\n'))
	if err == nil {
		tree.AfterExtra = tree.AfterExtra[:len(tree.AfterExtra)-1]
		return tree, nil
	}
	// It gives the place of a fault only in its message, with the column in bytes.
	line, column, message := 1, 1, cmp.Or(errors.Unwrap(err), err).Error()
	_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d:", &line, &column) // else the fault is put at the start
	rest := text
	for range line - 1 {
		_, rest, _ = bytes.Cut(rest, []byte("\n"))
	}
	rest = rest[min(column-1, len(rest)):]
	switch r, _ := utf8.DecodeRune(rest); r {
	case '“', '”':
		message = `curly quotes are not JSON; use straight ones (")`
	case '\u00A0':
		message = "a no-break space is not JSON; use a plain space"
	}
	return tree, ErrorAt(name, text, len(text)-len(rest), message)
}

// BlankJSON reports whether text holds nothing but comments and white space.
func BlankJSON(text []byte) bool {
	tree, err := hujson.Parse(append(slices.Clip(text), "\n0"...))
	return err == nil && tree.StartOffset > len(text)
}

// DecodeJSONValue reads into v one value of the tree that [ParseJSON] made of text.
func DecodeJSONValue(name string, text []byte, value hujson.Value, v any) error {
	plain := hujson.Value{Value: value.Value}.Clone()
	plain.Standardize() // comments become spaces, so offsets stay the same
	return jsonError(name, text, value.StartOffset, json.Unmarshal(plain.Pack(), v))
}

// jsonError gives a place to an error from decoding the value that starts at
// offset in text.
func jsonError(name string, text []byte, offset int, err error) error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		what := "the value"
		if e.Field != "" {
			what = e.Field
		}
		return ErrorAt(name, text, offset+int(e.Offset)-1, fmt.Sprintf("%s should be %s, not a JSON %s", what, jsonKind(e.Type), e.Value))
	}
	return ErrorAt(name, text, offset, err.Error())
}

func jsonKind(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Slice, reflect.Array:
		return "an array"
	case reflect.Map, reflect.Struct:
		return "an object"
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	default:
		return "a number"
	}
}

// EncodeJSON is [json.Marshal] without the escapes for HTML, which make source code
// longer and hard to read.
func EncodeJSON(v any) ([]byte, error) { return IndentJSON(v, "", "") }

// IndentJSON is [json.MarshalIndent] without the escapes for HTML.
func IndentJSON(v any, prefix, indent string) ([]byte, error) {
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	enc.SetIndent(prefix, indent)
	err := enc.Encode(v)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), err
}
