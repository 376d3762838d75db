package files

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mentask-go/mentask/internal/limits"
)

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

// add appends line n, of which length is the full size in bytes. It reports false if
// the page has no room.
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
