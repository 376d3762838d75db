package files

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/mentask-go/mentask/internal/sys/textfile"
)

type writeInput struct {
	Path     string `json:"path"`
	Content  string `json:"content"`
	Encoding string `json:"encoding,omitempty"`
}

func (in writeInput) path() string { return in.Path }

func (in writeInput) encoding() string { return in.Encoding }

func (in writeInput) rewrite(f *Files, session string, c *change) error {
	lines := count(countLines(in.Content), "line")
	if c.info == nil {
		c.text, c.summary = in.Content, fmt.Sprintf("Created %s (%s).", c.name, lines)
		return nil
	}
	if err := f.seen.checkReplace(session, c.target, c.before, c.doc.text); err != nil {
		return err
	}
	if c.doc.undeclared {
		return fmt.Errorf("%s is not UTF-8, and rewriting it would lose its other characters; use edit_file, or read it again and %s", c.name, encodingAdvice)
	}
	if strings.Contains(in.Content, "\uFFFD") && (!utf8.ValidString(c.doc.text) || !strings.Contains(c.doc.text, "\uFFFD") && in.Encoding != "") {
		return fmt.Errorf("%s has bytes that are not UTF-8, shown to you as \uFFFD, and rewriting it would lose them; use edit_file", c.name)
	}
	v := newView(c.doc.text)
	content, err := f.unmask(v.text, in.Content)
	if err != nil {
		return fmt.Errorf("%s was not changed: %w", c.name, err)
	}
	if c.doc.codec.Marked() {
		content = strings.TrimPrefix(content, textfile.BOM)
	}
	// A model is never shown "\r\n", so it means the endings that it spells out.
	if c.text = content; !strings.Contains(content, "\r\n") {
		c.text = v.apply([]replacement{{0, len(v.text), content}})
	}
	if c.summary = fmt.Sprintf("Wrote %s (%s).", c.name, lines); c.text == c.doc.text {
		c.summary = c.name + " already has this content."
	}
	return nil
}
