package plugin

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mentask-go/mentask/forge/internal/example"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// SourceFile is the name of the source in a plugin's folder.
const SourceFile = "tool.go"

// Text is a plugin as it is saved.
type Text struct {
	// File is what messages call the source.
	File             string
	Source, Examples []byte
	// Files are the files that it embeds, by their path in its folder.
	Files map[string][]byte
}

// All returns every file of the plugin, by its path in the plugin's folder.
func (t Text) All() map[string][]byte {
	all := map[string][]byte{}
	maps.Copy(all, t.Files)
	if t.Source != nil {
		all[SourceFile] = t.Source
	}
	if len(t.Examples) > 0 {
		all[example.File] = t.Examples
	}
	return all
}

const (
	divider     = "\n// " + example.File + "\n"
	fileDivider = "\n// file "
	indent      = "//\t"
)

// Content is the text that the user approves. All but the source is indented,
// so that no other set of files has the same content.
func (t Text) Content() string {
	source, _ := textfile.Decode(t.Source) // text that does not decode never runs
	examples, _ := textfile.Decode(t.Examples)
	return string(source) + divider + indented(examples) + t.FilesContent()
}

// FilesContent is the part of [Text.Content] that shows Files. They are not
// decoded, since the plugin gets their bytes as they are.
func (t Text) FilesContent() string {
	var b strings.Builder
	for _, name := range slices.Sorted(maps.Keys(t.Files)) {
		b.WriteString(fileDivider + strconv.Quote(name) + "\n" + indented(t.Files[name]))
	}
	return b.String()
}

func indented(text []byte) string {
	var b strings.Builder
	for line := range bytes.Lines(text) {
		b.WriteString(indent)
		b.Write(line)
	}
	return b.String()
}

func unindented(text string) (plain []byte) {
	for line := range strings.Lines(text) {
		plain = append(plain, strings.TrimPrefix(line, indent)...)
	}
	return plain
}

// FromContent is the reverse of [Text.Content].
func FromContent(content string) Text {
	t := Text{File: SourceFile, Source: []byte(content), Files: map[string][]byte{}}
	at := strings.LastIndex(content, divider)
	if at < 0 {
		return t
	}
	parts := strings.Split(content[at+len(divider):], fileDivider)
	t.Source, t.Examples = t.Source[:at], unindented(parts[0])
	for _, part := range parts[1:] {
		quoted, text, _ := strings.Cut(part, "\n")
		name, _ := strconv.Unquote(quoted) // a damaged copy then has another digest
		t.Files[name] = unindented(text)
	}
	return t
}

// Digest identifies the content.
func (t Text) Digest() string {
	sum := sha256.Sum256([]byte(t.Content()))
	return hex.EncodeToString(sum[:])
}

// Equal reports whether both are the same bytes under the same names.
func (t Text) Equal(other Text) bool {
	return t.File == other.File && bytes.Equal(t.Source, other.Source) && bytes.Equal(t.Examples, other.Examples) &&
		maps.EqualFunc(t.Files, other.Files, bytes.Equal)
}
