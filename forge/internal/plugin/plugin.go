// Package plugin holds one version of a plugin in memory. What is approved,
// tested and run is such a version, never a file that could change meanwhile.
package plugin

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/mentask-go/mentask/forge/internal/check"
	"github.com/mentask-go/mentask/forge/internal/example"
	"github.com/mentask-go/mentask/forge/internal/fault"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// Version is a plugin that has passed its checks. It is never changed.
type Version struct {
	Text
	*check.Spec
	// ID is the digest of Text.
	ID string
	// Code is the source in UTF-8.
	Code  []byte
	Cases []example.Example
}

// Load checks a plugin whose source may be up to sourceLimit bytes.
func Load(t Text, checker *check.Checker, sourceLimit int64) (*Version, error) {
	if int64(len(t.Source)) > sourceLimit {
		return nil, fault.New(fault.Limit, "%s passes the source size limit of %s; keep data in files and read it, or raise plugins.max_source", t.File, fault.Size(sourceLimit))
	}
	if len(t.Examples) > limits.PluginExamples {
		return nil, fault.New(fault.Limit, "%s passes its size limit of %s; use smaller examples", example.File, fault.Size(limits.PluginExamples))
	}
	if err := t.CheckFiles(); err != nil {
		return nil, err
	}
	v := &Version{Text: t, ID: t.Digest()}
	var err error
	if v.Code, err = textfile.Decode(t.Source); err != nil {
		if at, ok := errors.AsType[*textfile.Error](err); ok {
			at.File = t.File
		}
		return nil, fault.New(fault.Parse, "%v", err)
	}
	if v.Spec, err = checker.Check(t.File, v.Code); err != nil {
		return nil, err
	}
	if err := v.checkEmbeds(); err != nil {
		return nil, err
	}
	if v.Cases, err = example.Parse(t.Examples); err != nil {
		return nil, err
	}
	return v, nil
}

// Quote adds the line of source that a message points at, if it points at one.
func Quote(message, file string, code []byte) string {
	_, rest, ok := strings.Cut(message, file+":")
	digits := rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))]
	n, err := strconv.Atoi(digits)
	lines := bytes.Split(code, []byte("\n"))
	if !ok || err != nil || n < 1 || n > len(lines) {
		return message
	}
	line := strings.TrimSpace(string(lines[n-1]))
	return fmt.Sprintf("%s\n%5d | %.*s", message, n, limits.PluginProblemBytes, line)
}

// Origin guesses the file:line that made an error which the plugin returned, from the
// fixed text in its calls of errors.New and fmt.Errorf. It returns "" if none matches.
func (v *Version) Origin(message string) string {
	const shortest = 4 // less would match by chance
	best, bestLine := shortest-1, 0
	for i, line := range strings.Split(string(v.Code), "\n") {
		for _, call := range []string{"errors.New(", "fmt.Errorf("} {
			_, args, _ := strings.Cut(line, call)
			literal, _ := strconv.QuotedPrefix(args) // empty unless a literal follows
			text, _ := strconv.Unquote(literal)
			if n := matchedBytes(text, message); n > best {
				best, bestLine = n, i+1
			}
		}
	}
	if bestLine == 0 {
		return ""
	}
	return fmt.Sprintf("%s:%d", v.File, bestLine)
}

// matchedBytes returns the length of a format's fixed text if message holds all of it,
// in order, and otherwise 0.
func matchedBytes(format, message string) (total int) {
	for i, piece := range strings.Split(strings.ReplaceAll(format, "%%", "%v"), "%") {
		if i > 0 { // the piece starts with a verb
			piece = strings.TrimLeft(piece, "+-# .*[]0123456789")
			piece = piece[min(1, len(piece)):]
		}
		var found bool
		if _, message, found = strings.Cut(message, piece); !found {
			return 0
		}
		total += len(piece)
	}
	return total
}
