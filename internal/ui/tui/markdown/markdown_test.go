package markdown

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/internal/ui/tui/theme"
)

func render(source string, width, fragment int) []string {
	s := NewStream(theme.New(true), width)
	var rows []string
	for part := range slices.Chunk([]rune(source), fragment) {
		rows = append(rows, s.Write(string(part))...)
		s.Pending()
	}
	return append(rows, s.Close()...)
}

func TestRendering(t *testing.T) {
	for _, tc := range []struct{ name, source, want string }{
		{"inline", "Use **bold**, _soft_ and `a*b*c`.", "Use bold, soft and a*b*c."},
		{"double underscores stay", "a/__init__.py:1, **__tests__** _x_", "a/__init__.py:1, __tests__ x"},
		{"headings and gaps", "\n# One\ntext\n\n\n\n### Two `x`\n\n", "One\ntext\n\nTwo x"},
		{"hanging lists", "- one two three four five six seven eight\n  10. sub", "• one two three four five six seven\n  eight\n  10. sub"},
		{"quote", "> a\n> > b", "│ a\n│ │ b"},
		{"angle brackets stay", "A *Vec<String>* and <div> `a &amp; b`", "A Vec<String> and <div> a &amp; b"},
		{"entities are text", "*x* &#27;[2J", "x &#27;[2J"},
		{"backslashes in code", "`a\\*b\\\\c\\.d`", `a\*b\\c\.d`},
		{"link shows its address", "[docs](https://a.example/?b&c)", "docs https://a.example/?b&c"},
		{"link definition stays", "[1]: notes", "[1]: notes"},
		{"code has no margin or wrap", "1. do\n   ```go\n   if a {\n   \tb(\"" + strings.Repeat("x", 40) + "\")\n\n   }\n   ```\nend",
			"1. do\n```go\nif a {\n    b(\"" + strings.Repeat("x", 40) + "\")\n\n}\n```\nend"},
		{"inner fence", "````md\n```\n# x\n```\n````", "````md\n```\n# x\n```\n````"},
		{"unclosed fence", "```\n# x", "```\n# x"},
		{"table", "| a | bb |\n|---|---|\n| 春 | x |\nend", " a  │ bb\n────┼────\n 春 │ x\nend"},
		{"table with a bar and numbers", "| a | n |\n|---|--:|\n| `x\\|y` | 10 |\n| z | 2 |", " a   │  n\n─────┼────\n x|y │ 10\n z   │  2"},
		{"escapes", `\*a\* and ~~b~~`, "*a* and b"},
		{"ragged table loses nothing", "| a |\n|---|\n| b | c |", "| a |\n|---|\n| b | c |"},
	} {
		for _, fragment := range []int{1, 7, 1000} {
			if got := ansi.Strip(strings.Join(render(tc.source, 38, fragment), "\n")); got != tc.want {
				t.Errorf("%s in fragments of %d:\n%s\nwant:\n%s", tc.name, fragment, got, tc.want)
			}
		}
	}
}

func TestAWideTableWrapsAndLosesNothing(t *testing.T) {
	rows := render("| name | what it is for |\n|---|---|\n| pear | "+strings.Repeat("word ", 30)+"|", 38, 1000)
	text := ansi.Strip(strings.Join(rows, "\n"))
	if strings.Count(text, "word") != 30 || slices.ContainsFunc(rows, func(row string) bool { return ansi.StringWidth(row) > 38 }) {
		t.Error(text)
	}
}

func TestCodeKeepsItsColourAcrossChunks(t *testing.T) {
	rows := render("```python\nx = \"\"\"\n"+strings.Repeat("if\n", 20)+"\"\"\"\nif\n```", 80, 5)
	th := theme.New(true)
	if rows[20] != th.Good.Render("if") || rows[23] != th.Purple.Render("if") {
		t.Errorf("inside the string %q, after it %q", rows[20], rows[23])
	}
}

func TestEndlessLineIsPrintedInParts(t *testing.T) {
	s := NewStream(theme.New(true), 80)
	var rows []string
	for range 2000 {
		rows = append(rows, s.Write("word ")...)
	}
	if len(s.Pending()) > 30 {
		t.Errorf("%d rows are still pending", len(s.Pending()))
	}
	if n := strings.Count(strings.Join(append(rows, s.Close()...), " "), "word"); n != 2000 {
		t.Errorf("%d of 2000 words came out", n)
	}
}

func FuzzOnlyColoursComeOut(f *testing.F) {
	f.Add("[a](b) ![c](d) www.e.example &#x1b;c\n|a|\n|-|\n|[b](c)|\n```sh\nls")
	f.Fuzz(func(t *testing.T, source string) {
		out := strings.Join(render(termtext.Clean(source), 30, 9), "\n")
		for _, sequence := range strings.Split(out, "\x1b")[1:] {
			if !strings.HasPrefix(strings.TrimLeft(strings.TrimPrefix(sequence, "["), "0123456789;:"), "m") {
				t.Fatalf("%q gives %q", source, out)
			}
		}
	})
}

// BenchmarkStream shows that the time for a line does not grow with the answer.
func BenchmarkStream(b *testing.B) {
	const tenLines = "## Part\n\nSome **bold** text with `code` that runs on for a while, as prose does.\n- an item\n" +
		"```go\nfunc f(a int) string {\n\treturn \"x\" // why\n}\n```\n\n"
	for _, lines := range []int{500, 2000, 8000} {
		b.Run(fmt.Sprint(lines), func(b *testing.B) {
			source := strings.Repeat(tenLines, lines/10)
			for b.Loop() {
				render(source, 100, 16)
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*lines), "µs/line")
		})
	}
}
