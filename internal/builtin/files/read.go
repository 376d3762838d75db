package files

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/picture"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

type readInput struct {
	Path     string `json:"path"`
	Offset   int    `json:"offset,omitempty"`
	Limit    int    `json:"limit,omitempty"`
	Encoding string `json:"encoding,omitempty"`
}

func (f *Files) readAccess(_ context.Context, _ *tools.Call, in readInput) (trust.Access, error) {
	if in.Offset < 0 || in.Limit < 0 {
		return trust.Access{}, errors.New("offset and limit cannot be negative: offset is the first line to read, from 1")
	}
	return f.accessToRead(in.Path)
}

func (f *Files) read(ctx context.Context, call *tools.Call, in readInput) (tools.Result, error) {
	return f.withOpened(call, in.Path, func(t opened) (tools.Result, error) { return f.readFile(ctx, call.Session, t, in) })
}

func (f *Files) readFile(ctx context.Context, session string, t opened, in readInput) (tools.Result, error) {
	if t.info.IsDir() {
		return tools.Result{}, fmt.Errorf("%s is a folder; use list_dir", t.name)
	}
	data, whole, err := load(t.file, t.info.Size())
	if err != nil {
		return tools.Result{}, t.explain(err)
	}
	doc, err := decodeDocument(data, in.Encoding)
	if err != nil {
		return tools.Result{}, err
	}
	kind, _, _ := strings.Cut(http.DetectContentType(data), ";")
	if doc.binary || kind == "application/pdf" && doc.undeclared {
		return f.readBinary(session, t, kind, data)
	}

	asCells := false
	if isNotebook(t.abs) && whole && in.Encoding == "" {
		if nb, err := parseNotebook(doc.text); err == nil {
			asCells, doc.text, t.note = true, nb.text(f.opts.Scrub), t.note+notebookNote
		}
	}

	p := &page{scrub: f.opts.Scrub, first: max(in.Offset, 1), limit: min(cmp.Or(in.Limit, limits.PageLines), limits.PageLines), lineBytes: limits.PageLineBytes}
	if p.limit == 1 || whole && len(doc.text) < limits.PageBytes {
		p.lineBytes = limits.PageBytes
	}
	var text io.Reader = strings.NewReader(doc.text)
	if whole {
		p.lines = countLines(doc.text)
	} else {
		text = doc.codec.Reader(io.MultiReader(bytes.NewReader(data), t.file))
	}
	if err := p.fill(ctx, text); err != nil {
		return tools.Result{}, t.explain(err)
	}
	if p.last == 0 && p.lines > 0 {
		return tools.Result{}, fmt.Errorf("offset %d is past the end: %s has %s", in.Offset, t.name, count(p.lines, "line"))
	}
	if whole && !asCells { // cells leave out what a rewrite would lose
		f.seen.recordRead(session, t.abs, data, doc.text, p.shown, p.lines)
	}
	switch {
	case whole && doc.undeclared || p.invalid && in.Encoding == "":
		t.note += "[Not UTF-8: other bytes show as \uFFFD, and ASCII edits keep them. To read or write other characters, " + encodingAdvice + ".]\n"
	case whole && in.Encoding != "" && !doc.roundTrips(data):
		t.note += fmt.Sprintf("[Some bytes are not valid %s; it may be in another encoding.]\n", doc.codec)
	}
	content := p.String()
	if f.opts.Scrub(content) != content {
		f.masked.Store(true)
	}
	return tools.Result{Content: content}, nil
}

// load reads a whole file or, if it is too large to edit, just its start.
func load(r io.Reader, size int64) (data []byte, whole bool, err error) {
	limit := int64(limits.EditBytes + 1)
	if size >= limit {
		limit, size = limits.SniffBytes, limits.SniffBytes
	}
	buf := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	n, err := buf.ReadFrom(io.LimitReader(r, limit))
	return buf.Bytes(), n < limit, err
}

func (f *Files) readBinary(session string, t opened, kind string, data []byte) (tools.Result, error) {
	what := fmt.Sprintf("%s (%s, %s)", t.name, kind, sizeText(t.info.Size()))
	switch {
	case !picture.Supported(kind):
		return tools.Result{}, fmt.Errorf("%s is a binary file; inspect it with a command, or give encoding if it is UTF-16", what)
	case f.opts.Images == nil || !f.opts.Images(session):
		return tools.Result{}, fmt.Errorf("%s is an image, and this model does not take images", what)
	case t.info.Size() > limits.ImageBytes:
		return tools.Result{}, fmt.Errorf("%s is over the %s that an image may have; read a smaller copy", what, sizeText(limits.ImageBytes))
	}
	return tools.Result{Content: "Image " + what, Images: []llm.Image{{MediaType: kind, Data: data}}}, nil
}
