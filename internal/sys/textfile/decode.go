// Package textfile reads and writes the small text files that people edit by
// hand, in whatever form their editor saved them.
package textfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
	"unicode/utf16"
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

const bom = "\uFEFF"

type byteOrder interface {
	binary.ByteOrder
	binary.AppendByteOrder
}

// form is how a file was saved.
type form struct {
	utf16 byteOrder // nil for UTF-8
	bom   bool
	crlf  bool
}

func decode(data []byte) ([]byte, form, error) {
	f := form{utf16: utf16Order(data)}
	if f.utf16 != nil {
		data = fromUTF16(data, f.utf16)
	}
	f.bom = bytes.HasPrefix(data, []byte(bom))
	data = bytes.TrimLeft(data, bom)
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

// utf16Order goes by the byte order mark, or else by the zero half of a first
// character that is ASCII.
func utf16Order(data []byte) byteOrder {
	switch {
	case len(data) < 2:
		return nil
	case data[0] == 0xFF && data[1] == 0xFE, data[0] != 0 && data[1] == 0:
		return binary.LittleEndian
	case data[0] == 0xFE && data[1] == 0xFF, data[0] == 0 && data[1] != 0:
		return binary.BigEndian
	}
	return nil
}

func fromUTF16(data []byte, order byteOrder) []byte {
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	// A stray last byte is kept: it is a newline that a UTF-8 tool appended, or
	// damage for the parser to report.
	return append([]byte(string(utf16.Decode(units))), data[2*len(units):]...)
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

func (f form) encode(text []byte) []byte {
	if f.crlf {
		text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	}
	if f.bom {
		text = append([]byte(bom), text...)
	}
	if f.utf16 == nil {
		return text
	}
	var data []byte
	for _, unit := range utf16.Encode(bytes.Runes(text)) {
		data = f.utf16.AppendUint16(data, unit)
	}
	return data
}

func inFile(name string, err error) error {
	if e, ok := errors.AsType[*Error](err); ok && e.File == "" {
		e.File = name
	}
	return err
}
