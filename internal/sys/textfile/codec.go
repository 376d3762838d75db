package textfile

import (
	"bytes"
	"cmp"
	"fmt"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// BOM is the byte order mark, as UTF-8.
const BOM = "\uFEFF"

// Codec converts between a file's bytes and UTF-8. The zero Codec is UTF-8
// with no byte order mark. It leaves invalid UTF-8 as it is, so that the rest
// of such a file can be edited without changing those bytes.
type Codec struct {
	name     string
	encoding encoding.Encoding // nil for UTF-8
	mark     string
}

// CodecOf returns the codec that the byte order mark at the start of data
// names. With no mark it is the named encoding, or UTF-8 if name is empty.
func CodecOf(data []byte, name string) (Codec, error) {
	var c Codec
	for _, m := range [...]struct{ mark, name string }{{BOM, "utf-8"}, {"\xFF\xFE", "utf-16le"}, {"\xFE\xFF", "utf-16be"}} {
		if bytes.HasPrefix(data, []byte(m.mark)) {
			c.mark, name = m.mark, m.name
		}
	}
	if name == "" {
		return c, nil
	}
	named, err := htmlindex.Get(name)
	if err != nil || named == encoding.Replacement {
		return c, fmt.Errorf("the encoding %q is not known; use a name such as gbk, big5, shift_jis, euc-kr, windows-1252 or utf-16le", name)
	}
	if named != unicode.UTF8 {
		c.name, c.encoding = name, named
	}
	return c, nil
}

// String returns the encoding's name.
func (c Codec) String() string { return cmp.Or(c.name, "utf-8") }

// Marked reports whether the file starts with a byte order mark.
func (c Codec) Marked() bool { return c.mark != "" }

// Converts reports whether the encoding is any other than UTF-8.
func (c Codec) Converts() bool { return c.encoding != nil }

func (c Codec) decoder() transform.Transformer {
	if c.encoding == nil {
		return unicode.BOMOverride(transform.Nop)
	}
	return unicode.BOMOverride(c.encoding.NewDecoder())
}

// Decode returns a file's text, without its mark. What a conversion cannot
// decode becomes U+FFFD.
func (c Codec) Decode(data []byte) []byte {
	if c.encoding == nil {
		return bytes.TrimPrefix(data, []byte(c.mark))
	}
	text, _, _ := transform.Bytes(c.decoder(), data) // decoders replace bad input instead of failing
	return text
}

// Reader is [Codec.Decode] for a stream that is at the start of its file.
func (c Codec) Reader(r io.Reader) io.Reader { return transform.NewReader(r, c.decoder()) }

// Encode returns the bytes of a file that holds text, with its mark.
func (c Codec) Encode(text []byte) ([]byte, error) {
	if c.encoding != nil {
		data, n, err := transform.Bytes(c.encoding.NewEncoder(), text)
		if err != nil {
			return nil, fmt.Errorf("%s has no %.1q; write that another way, or convert the file first (iconv)", c, text[n:])
		}
		text = data
	}
	return append([]byte(c.mark), text...), nil
}
