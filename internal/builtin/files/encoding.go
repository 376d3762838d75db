package files

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	xenc "golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/mentask-go/mentask/internal/limits"
)

type charset string

const (
	utf8Text charset = "UTF-8"
	utf16LE  charset = "UTF-16LE"
	utf16BE  charset = "UTF-16BE"
	// legacy stands for every single-byte encoding. Each byte has a character
	// of its own, so a wrong guess shows odd letters but changes nothing.
	legacy charset = "Windows-1252"
	binary charset = "binary"
)

const bom = "\uFEFF"

// highLegacy are the characters of the bytes 0x80 to 0x9F; the others are Latin-1.
var highLegacy = [32]rune{
	'€', 0x81, '‚', 'ƒ', '„', '…', '†', '‡', 'ˆ', '‰', 'Š', '‹', 'Œ', 0x8D, 'Ž', 0x8F,
	0x90, '‘', '’', '“', '”', '•', '–', '—', '˜', '™', 'š', '›', 'œ', 0x9D, 'ž', 'Ÿ',
}

// sniff tells binary, UTF-16 and 8-bit text apart by the start of a file.
func sniff(data []byte) charset {
	head := data[:min(len(data), limits.SniffBytes)]
	switch {
	case bytes.HasPrefix(head, []byte("\xFF\xFE")) && !bytes.HasPrefix(head[2:], []byte{0, 0}):
		return utf16LE
	case bytes.HasPrefix(head, []byte("\xFE\xFF")):
		return utf16BE
	case bytes.IndexByte(head, 0) < 0:
		return utf8Text
	case mostlyASCII(head, 0):
		return utf16LE
	case mostlyASCII(head, 1):
		return utf16BE
	}
	return binary
}

// mostlyASCII recognises UTF-16 that has no mark; low is where a unit's low byte is.
func mostlyASCII(head []byte, low int) bool {
	plain := 0
	for i := 0; i+1 < len(head); i += 2 {
		switch c := head[i+low]; {
		case head[i+1-low] != 0:
		case c < ' ' && c != '\n' && c != '\r' && c != '\t':
			return false
		case c < utf8.RuneSelf:
			plain++
		}
	}
	return plain >= 2 && plain*2 > len(head)*3/4
}

// detect is sniff, and also tells a legacy encoding from UTF-8 with a few bad bytes.
func detect(data []byte) charset {
	if c := sniff(data); c != utf8Text || utf8.Valid(data) || bytes.HasPrefix(data, []byte(bom)) {
		return c
	}
	good, bad := 0, 0
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if size > 1 {
			good++
		} else if r == utf8.RuneError {
			bad++
		}
		data = data[size:]
	}
	if good >= bad {
		return utf8Text
	}
	return legacy
}

// wide is the codec of a UTF-16 charset, and nil for the others.
func (c charset) wide() xenc.Encoding {
	switch c {
	case utf16LE:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case utf16BE:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return nil
}

// decode returns UTF-8. Bad bytes in UTF-8 stay as they are.
func (c charset) decode(data []byte) string {
	if codec := c.wide(); codec != nil {
		data, _ = codec.NewDecoder().Bytes(data) // what it cannot decode becomes U+FFFD
	}
	if c != legacy {
		return string(data)
	}
	var out strings.Builder
	out.Grow(len(data))
	for _, b := range data {
		if b >= 0x80 && b < 0xA0 {
			out.WriteRune(highLegacy[b-0x80])
		} else {
			out.WriteRune(rune(b))
		}
	}
	return out.String()
}

func (c charset) encode(text string) ([]byte, error) {
	if codec := c.wide(); codec != nil {
		return codec.NewEncoder().Bytes([]byte(text))
	}
	if c != legacy {
		return []byte(text), nil
	}
	out := make([]byte, 0, len(text))
	for _, r := range text {
		b, ok := legacyByte(r)
		if !ok {
			return nil, fmt.Errorf("it is not UTF-8 but a legacy encoding, taken as %s, which has no %q. Write that another way, or convert the file first (iconv)", c, r)
		}
		out = append(out, b)
	}
	return out, nil
}

func legacyByte(r rune) (byte, bool) {
	if r < 0x80 || r >= 0xA0 && r <= 0xFF {
		return byte(r), true
	}
	for i, high := range highLegacy {
		if r == high {
			return byte(0x80 + i), true
		}
	}
	return 0, false
}

// document is the text of a file, and what it takes to save it the same way.
type document struct {
	charset charset
	bom     bool
	// text has the file's own line endings.
	text string
}

func parse(data []byte) document {
	d := document{charset: detect(data)}
	if d.charset != binary {
		d.text, d.bom = strings.CutPrefix(d.charset.decode(data), bom)
	}
	return d
}

// save returns the bytes of a file like this one that holds text.
func (d document) save(text string) ([]byte, error) {
	if d.bom {
		text = bom + text
	}
	return d.charset.encode(text)
}
