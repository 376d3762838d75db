package files

import (
	"bytes"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

const encodingAdvice = "give its encoding, such as gbk, shift_jis or windows-1252"

// document is the text of a file, and the codec that saves it the same way.
type document struct {
	codec textfile.Codec
	// text has the file's own line endings. It is empty for a binary file.
	text   string
	binary bool
	// undeclared is set for a file that is not UTF-8, when neither a byte order
	// mark nor the caller says what it is. Its text is its bytes as they are.
	undeclared bool
}

func decodeDocument(data []byte, encoding string) (document, error) {
	codec, err := textfile.CodecOf(data, encoding)
	if err != nil {
		return document{}, err
	}
	text := codec.Decode(data)
	if isBinary(text) {
		return document{binary: true}, nil
	}
	return document{codec: codec, text: string(text), undeclared: encoding == "" && !codec.Marked() && !utf8.Valid(text)}, nil
}

// isBinary uses git's test: a NUL near the start.
func isBinary(text []byte) bool {
	return bytes.IndexByte(text[:min(len(text), limits.SniffBytes)], 0) >= 0
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

// roundTrips reports whether saving the unchanged text gives back data.
func (d document) roundTrips(data []byte) bool {
	again, err := d.codec.Encode([]byte(d.text))
	return err == nil && bytes.Equal(again, data)
}

// splitsCharacter refuses replacements in text of an unknown encoding that may
// start inside a character: in GBK, Big5 and Shift JIS, a character's second
// byte can be any from "0" up.
func splitsCharacter(text string, changes []replacement) error {
	for _, c := range changes {
		if c.start > 0 && text[c.start-1] >= utf8.RuneSelf && text[c.start] >= '0' {
			return errors.New("it is not UTF-8, and old_string may start inside a character; " + encodingAdvice)
		}
	}
	return nil
}
