package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/mentask-go/mentask/internal/builtin/files/linematch"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/walk"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

// grepOutput is what a search lists. The default is the matching lines.
type grepOutput string

const (
	outputLines grepOutput = "lines"
	outputFiles grepOutput = "files"
	outputCount grepOutput = "count"
)

type grepInput struct {
	Pattern string     `json:"pattern"`
	Path    string     `json:"path,omitempty"`
	Glob    string     `json:"glob,omitempty"`
	Context int        `json:"context,omitempty"`
	Output  grepOutput `json:"output,omitempty" jsonschema:"files or count"`
}

func (f *Files) grepAccess(_ context.Context, _ *tools.Call, in grepInput) (trust.Access, error) {
	switch {
	case in.Pattern == "":
		return trust.Access{}, errors.New("pattern is empty: give a regular expression")
	case in.Context < 0 || in.Context > limits.SearchContext:
		return trust.Access{}, fmt.Errorf("context is the number of lines around a match, from 0 to %d; for more, use read_file", limits.SearchContext)
	case !slices.Contains([]grepOutput{"", outputLines, outputFiles, outputCount}, in.Output):
		return trust.Access{}, fmt.Errorf("there is no output %q: use lines, files or count", in.Output)
	}
	return f.accessToRead(in.Path)
}

func (f *Files) grep(ctx context.Context, call *tools.Call, in grepInput) (tools.Result, error) {
	filter, err := newNameFilter(in.Glob)
	if err != nil {
		return tools.Result{}, err
	}
	// "foo(" is nearly always meant as text, so that is tried before failing.
	pattern, invalid := linematch.Compile(in.Pattern)
	if invalid != nil {
		if pattern, err = linematch.Compile(regexp.QuoteMeta(in.Pattern)); err != nil {
			return tools.Result{}, invalid
		}
	}
	return f.withOpened(call, in.Path, func(t opened) (tools.Result, error) {
		g := &grepper{searchStats: newSearchStats(t.target), pattern: pattern, scrub: f.opts.Scrub, perFile: limits.SearchFileMatches, context: in.Context, output: in.Output}
		g.scanners.New = func() any { return newScanner(pattern) }
		if err := f.grepIn(ctx, g, t, filter); err != nil {
			return tools.Result{}, err
		}
		return g.result(in, invalid)
	})
}

// result writes the answer. Invalid is the error of a pattern that was taken as
// plain text.
func (g *grepper) result(in grepInput, invalid error) (tools.Result, error) {
	lines := g.report()
	switch {
	case invalid != nil && g.matched == 0:
		return tools.Result{}, fmt.Errorf("%w. The syntax is RE2, with no lookaround or backreferences; as plain text it was not found either", invalid)
	case invalid != nil:
		lines = append(lines, "[The pattern is not a valid regexp, so it was taken as plain text.]")
	case g.matched == 0 && (strings.Contains(in.Pattern, "\n") || strings.Contains(in.Pattern, `\n`)):
		lines = append(lines, "[A match cannot span lines.]")
	}
	if n := int(g.notUTF8.Load()); n > 0 {
		lines = append(lines, fmt.Sprintf("[Not UTF-8, so only ASCII can match there: %s.]", count(n, "file")))
	}
	return tools.Result{Content: strings.Join(append(lines, g.notes(g.matched == 0)...), "\n")}, nil
}

func (f *Files) grepIn(ctx context.Context, g *grepper, t opened, filter nameFilter) error {
	if !t.info.IsDir() {
		g.perFile = limits.SearchMatches
		if err := g.file(ctx, t.name, t.file); errors.Is(err, errBinary) {
			return fmt.Errorf("%s is a binary file; search it with a command", t.name)
		} else if err != nil {
			return t.explain(err)
		}
		return nil
	}
	wanted := func(e *walk.Entry) bool {
		// Models write a glob relative to the workspace as often as relative to path.
		return e.Type.IsRegular() && (filter.matches(e.Path, e.Name) ||
			filter.anchored && !filter.negated && filter.matches(g.shownDir+e.Path, e.Name))
	}
	read := func(e *walk.Entry) {
		file, err := e.Open()
		if err == nil {
			err = g.file(ctx, g.shownDir+e.Path, file)
			file.Close()
		}
		if err != nil && !errors.Is(err, errBinary) {
			g.unreadable.Add(1)
		}
	}
	return f.search(ctx, g.searchStats, t, wanted, read)
}

// grepper gathers the first matches in the order of their paths, whatever order
// the files are searched in.
type grepper struct {
	*searchStats
	pattern  *linematch.Pattern
	scrub    func(string) string
	perFile  int
	context  int
	output   grepOutput
	scanners sync.Pool
	// notUTF8 counts the files in which only the ASCII of the pattern could match.
	notUTF8 atomic.Int64

	mu      sync.Mutex
	files   []fileMatches
	lines   int // in files
	matched int // files with a match, kept or not
	counted int // matching lines, when the output is "count"
}

type fileMatches struct {
	path  string
	lines []string
	more  bool
	count int
}

func (g *grepper) file(ctx context.Context, path string, r io.ReadSeeker) error {
	s := g.scanners.Get().(*scanner)
	defer g.scanners.Put(s)
	found := fileMatches{path: path}
	var numbers []int
	err := s.scan(ctx, r, func(number int, line []byte, offset int) bool {
		if g.output == outputFiles || g.output == outputCount {
			found.count++
			return g.output == outputCount
		}
		if found.more = len(found.lines) == g.perFile || len(found.lines) == 0 && g.fullBefore(path); !found.more {
			found.lines = append(found.lines, fmt.Sprintf("%s:%d:%s", quotePath(path), number, g.excerpt(line, offset)))
			numbers = append(numbers, number)
		}
		return !found.more
	})
	switch {
	case found.count > 0 && g.output == outputFiles:
		found.lines = []string{quotePath(path)}
	case found.count > 0:
		found.lines = []string{fmt.Sprintf("%s:%d", quotePath(path), found.count)}
	case err == nil && g.context > 0 && len(numbers) > 0:
		err = g.addContext(ctx, found, numbers, r)
	}
	if s.mayHaveMissed {
		g.notUTF8.Add(1)
	}
	if found.more || len(found.lines) > 0 {
		g.keep(found)
	}
	return err
}

// excerpt scrubs before it cuts, or half a secret would go unrecognised.
func (g *grepper) excerpt(line []byte, offset int) string {
	from := max(0, offset-limits.PageLineBytes)
	part := line[from:min(len(line), offset+limits.PageLineBytes)]
	shown := func(text []byte) string { return g.scrub(strings.ToValidUTF8(string(text), "\uFFFD")) }
	return excerptAround(shown(part), len(shown(part[:offset-from])))
}

// fullBefore reports whether the paths that sort before this one have filled the
// result.
func (g *grepper) fullBefore(path string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.lines >= limits.SearchMatches && path > g.files[len(g.files)-1].path
}

func (g *grepper) keep(found fileMatches) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.matched, g.counted = g.matched+1, g.counted+found.count
	i, _ := slices.BinarySearchFunc(g.files, found.path, func(m fileMatches, path string) int { return strings.Compare(m.path, path) })
	g.files, g.lines = slices.Insert(g.files, i, found), g.lines+len(found.lines)
	for last := len(g.files) - 1; g.lines-len(g.files[last].lines) >= limits.SearchMatches; last-- {
		g.files, g.lines = g.files[:last], g.lines-len(g.files[last].lines)
	}
}

func (g *grepper) report() (lines []string) {
	if g.matched == 0 {
		return []string{"No matches."}
	}
	size, files := 0, 0
	for _, m := range g.files {
		if size >= limits.PageBytes {
			break
		}
		files++
		for _, line := range m.lines {
			if size+len(line) >= limits.PageBytes {
				size = limits.PageBytes
				m.more = true
				break
			}
			lines, size = append(lines, line), size+len(line)+1
		}
		if m.more {
			lines = append(lines, fmt.Sprintf("[More matches in %s.]", quotePath(m.path)))
		}
	}
	if files < g.matched {
		lines = append(lines, fmt.Sprintf("[Matches in %s; narrow the pattern, path or glob.]", count(g.matched-files, "more file")))
	}
	if g.output == outputCount {
		lines = append(lines, fmt.Sprintf("[%s in %s.]", count(g.counted, "matching line"), count(g.matched, "file")))
	}
	return lines
}
