package textfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/tidwall/jsonc"
)

// DecodeJSON reads data into v. The data may be in any form that [Decode]
// takes, and may hold comments and trailing commas. A fault is an [*Error] in
// the file called name.
func DecodeJSON(name string, data []byte, v any) error {
	text, err := Decode(data)
	if err != nil {
		return inFile(name, err)
	}
	return JSONError(name, text, 0, json.Unmarshal(PlainJSON(text), v))
}

// PlainJSON blanks out comments and trailing commas. Every offset stays the same.
func PlainJSON(text []byte) []byte { return jsonc.ToJSON(text) }

// JSONError gives a place to an error from decoding the value that starts at
// offset in text.
func JSONError(name string, text []byte, offset int, err error) error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		at, message := offset+int(e.Offset)-1, e.Error()
		if rest := text[min(max(at, 0), len(text)):]; bytes.HasPrefix(rest, []byte("“")) || bytes.HasPrefix(rest, []byte("”")) {
			message = `curly quotes are not JSON; use straight ones (")`
		} else if bytes.HasPrefix(rest, []byte("\u00A0")) {
			message = "a no-break space is not JSON; use a plain space"
		}
		return ErrorAt(name, text, at, message)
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
