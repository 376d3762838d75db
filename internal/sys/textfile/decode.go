// Package textfile reads and writes the small text files that people edit by
// hand, in whatever form their editor saved them.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
	"unicode/utf8"

	"github.com/mentask-go/mentask/internal/limits"
)

// Error is a fault at a place in a file. Lines and columns count from 1.
type Error struct {
	File         string
	Line, Column int
	Message      string
}

func (e *Error) Error() string {
	if e.File == "" {
		return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Message)
	}
	return fmt.Sprintf("%s:%d:%d: %s", e.File, e.Line, e.Column, e.Message)
}

// ErrorAt reports a fault at a byte offset in text.
func ErrorAt(file string, text []byte, offset int, message string) *Error {
	before := text[:min(max(offset, 0), len(text))]
	lastLine := before[bytes.LastIndexByte(before, '\n')+1:]
	return &Error{file, bytes.Count(before, []byte("\n")) + 1, utf8.RuneCount(lastLine) + 1, message}
}

// Read returns the decoded text of a file.
func Read(path string) ([]byte, error) {
	data, err := ReadBytes(path)
	if err != nil {
		return nil, err
	}
	text, err := Decode(data)
	return text, inFile(path, err)
}

// ReadBytes returns a file's bytes as they are. It refuses pipes, devices and
// huge files, any of which a folder could put where a text file is expected.
func ReadBytes(path string) ([]byte, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", path)
	case info.Size() > limits.TextFileBytes:
		return nil, fmt.Errorf("%s is larger than the limit of %d MB", path, limits.TextFileBytes>>20)
	}
	buf := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = buf.ReadFrom(io.LimitReader(f, limits.TextFileBytes))
	return buf.Bytes(), err
}

// Decode turns UTF-8 or UTF-16, with or without a byte order mark, into UTF-8
// whose lines end in "\n". For any other encoding it returns an [*Error],
// together with the text as far as it can be made out.
func Decode(data []byte) ([]byte, error) {
	text, _, err := decode(data)
	return text, err
}

// form is how a file was saved.
type form struct {
	codec Codec
	crlf  bool
}

func decode(data []byte) ([]byte, form, error) {
	var f form
	f.codec, _ = CodecOf(data, unmarkedUTF16(data)) // both of its names are known
	whole := len(data)
	if f.codec.Converts() {
		whole -= whole % 2 // an odd last byte is a newline that a UTF-8 tool appended, or damage for the parser to report
	}
	data = bytes.TrimLeft(append(f.codec.Decode(data[:whole]), data[whole:]...), BOM)
	if bytes.IndexByte(data, '\r') >= 0 {
		f.crlf = bytes.Contains(data, []byte("\r\n"))
		data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
		if bytes.IndexByte(data, '\n') < 0 {
			data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
		}
	}
	if at := firstBadByte(data); at >= 0 {
		return bytes.ToValidUTF8(data, []byte("\uFFFD")), f,
			ErrorAt("", data, at, fmt.Sprintf("byte 0x%02X is not UTF-8 or UTF-16 text; save the file in the UTF-8 encoding", data[at]))
	}
	return data, f, nil
}

// unmarkedUTF16 names the byte order of settings or source saved as UTF-16
// with no mark. Both start with ASCII and never hold a NUL, so a zero in the
// first two bytes can mean nothing else.
func unmarkedUTF16(data []byte) string {
	switch {
	case len(data) < 2 || (data[0] == 0) == (data[1] == 0):
		return ""
	case data[1] == 0:
		return "utf-16le"
	}
	return "utf-16be"
}

func firstBadByte(data []byte) int {
	if utf8.Valid(data) {
		return bytes.IndexByte(data, 0)
	}
	at := 0
	for {
		r, size := utf8.DecodeRune(data[at:])
		if r == utf8.RuneError && size <= 1 {
			return at
		}
		at += size
	}
}

func (f form) encode(text []byte) ([]byte, error) {
	if f.crlf {
		text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	}
	return f.codec.Encode(text)
}

func inFile(name string, err error) error {
	if e, ok := errors.AsType[*Error](err); ok && e.File == "" {
		e.File = name
	}
	return err
}
