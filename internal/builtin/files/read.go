package files

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"unicode/utf8"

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
	return f.reading(in.Path)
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
	doc, err := parse(data, in.Encoding)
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
		f.seen.read(session, t.abs, data, doc.text, p.shown, p.lines)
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

// page is the numbered lines of one read.
type page struct {
	scrub                   func(string) string
	first, limit, lineBytes int

	out   strings.Builder
	last  int        // the last line on the page
	lines int        // in the file; 0 while unknown
	shown []lineSpan // the lines that were not cut
	cut   bool
	// invalid is set once a whole line was not UTF-8.
	invalid bool
}

func (p *page) fill(ctx context.Context, text io.Reader) error {
	r := bufio.NewReaderSize(text, 16<<10)
	var line []byte
	for n := 1; ; n++ {
		// The margin lets a secret that straddles the cut be recognised.
		keep, length := p.lineBytes+limits.PageLineBytes, 0
		if n < p.first {
			keep = 0
		}
		line = line[:0]
		for err := bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
			var part []byte
			part, err = r.ReadSlice('\n')
			length += len(part)
			line = append(line, part[:min(len(part), keep-len(line))]...)
			if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull) || ctx.Err() != nil {
				return cmp.Or(ctx.Err(), err)
			}
		}
		if length == 0 {
			p.lines = n - 1
			return nil
		}
		if n >= p.first && (n-p.first >= p.limit || !p.add(n, string(line), length)) {
			return nil
		}
	}
}

// add reports whether the line had room.
func (p *page) add(n int, line string, length int) bool {
	cut := length > p.lineBytes
	if body, ok := strings.CutSuffix(line, "\n"); ok {
		line = strings.TrimSuffix(body, "\r")
	}
	p.invalid = p.invalid || !cut && !utf8.ValidString(line)
	line = strings.ToValidUTF8(line, "\uFFFD")
	if cut = cut || len(line) > p.lineBytes; cut {
		line = p.scrub(line)
		line = fmt.Sprintf("%s[… cut; the line has %d bytes]", strings.ToValidUTF8(line[:min(len(line), p.lineBytes)], ""), length)
	}
	if p.last > 0 && p.out.Len()+len(line) > limits.PageBytes {
		return false
	}
	p.out.WriteString(strconv.Itoa(n))
	p.out.WriteByte('|')
	p.out.WriteString(line)
	p.out.WriteByte('\n')
	p.last, p.cut = n, p.cut || cut
	if last := len(p.shown) - 1; !cut && last >= 0 && p.shown[last].last == n-1 {
		p.shown[last].last = n
	} else if !cut {
		p.shown = append(p.shown, lineSpan{n, n})
	}
	return true
}

func (p *page) String() string {
	text := p.out.String()
	switch {
	case p.last == 0:
		return "[The file is empty.]"
	case p.lines == 0:
		text += fmt.Sprintf("[Lines %d-%d of a large file. Go on with offset %d.]\n", p.first, p.last, p.last+1)
	case p.last < p.lines:
		text += fmt.Sprintf("[Lines %d-%d of %d. Go on with offset %d.]\n", p.first, p.last, p.lines, p.last+1)
	}
	if p.cut {
		text += "[For more of a cut line, read it with limit 1, or use grep_search.]\n"
	}
	return strings.TrimSuffix(text, "\n")
}

func countLines(text string) int {
	n := strings.Count(text, "\n")
	if text != "" && !strings.HasSuffix(text, "\n") {
		n++
	}
	return n
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func sizeText(n int64) string {
	switch {
	case n >= 1e9:
		return fmt.Sprintf("%.1f GB", float64(n)/1e9)
	case n >= 1e6:
		return fmt.Sprintf("%.1f MB", float64(n)/1e6)
	case n >= 1e3:
		return fmt.Sprintf("%.1f kB", float64(n)/1e3)
	}
	return fmt.Sprintf("%d B", n)
}
