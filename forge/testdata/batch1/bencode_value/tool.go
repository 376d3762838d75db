// Encodes a JSON value as bencode.
package bencode_value

import (
	"bytes"
	"context"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
)

// Input is the tool's arguments.
type Input struct {
	// value to encode
	Value any `json:"value"`
}

func encode(w io.Writer, v any) error {
	switch v := v.(type) {
	case nil:
		io.WriteString(w, "0:")
	case bool:
		if v {
			return encode(w, 1.0)
		}
		return encode(w, 0.0)
	case float64:
		fmt.Fprintf(w, "i%de", int64(v))
	case string:
		fmt.Fprintf(w, "%d:%s", len(v), v)
	case []any:
		fmt.Fprint(w, "l")
		defer fmt.Fprint(w, "e")
		for _, e := range v {
			if err := encode(w, e); err != nil {
				return err
			}
		}
	case map[string]any:
		fmt.Fprint(w, "d")
		defer fmt.Fprint(w, "e")
		for _, k := range slices.Sorted(maps.Keys(v)) {
			if err := errors.Join(encode(w, k), encode(w, v[k])); err != nil {
				return err
			}
		}
	default:
		return fmt.Errorf("cannot encode %T", v)
	}
	return nil
}

func Run(ctx context.Context, in Input) ([2]string, error) {

	var buf bytes.Buffer
	h := sha1.New()
	err := encode(io.MultiWriter(&buf, h), in.Value)
	return [2]string{buf.String(), hex.EncodeToString(h.Sum(nil))}, err
}
