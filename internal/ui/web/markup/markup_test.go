package markup_test

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/mentask-go/mentask/internal/ui/web/markup"
)

func TestTextStaysText(t *testing.T) {
	for source, shown := range map[string]string{
		"<script>\nalert(1)\n</script>":               "<script>\nalert(1)\n</script>",
		"a Vec<T> and <img src=x onerror=alert(1)>":   "a Vec<T> and <img src=x onerror=alert(1)>",
		"![cat](https://example.com/cat.png)":         "[picture] cat",
		"[a](javascript:alert(1))":                    "a",
		"[a](JaVa&#115;cript://example.com/%0aalert)": "a",
		"<javascript:alert(1)>":                       "javascript:alert(1)",
		"[a](/api/v1/me) [b](//example.com)":          "a b",
		`[a](<https://example.com/" onclick="x>)`:     "a",
		"```\"><script>\n</code><b>\n```":             "</code><b>",
		"```html\n<script>x</script>\n```":            "<script>x</script>",
		"| a |\n|--:|\n| <i> |":                       "a <i>",
		"- [x] done":                                  "☑ done",
	} {
		page, err := html.Parse(strings.NewReader(markup.Markdown(source)))
		if err != nil {
			t.Fatal(err)
		}
		var text string
		for n := range page.Descendants() {
			if n.Type == html.TextNode {
				text += n.Data
			} else if !slices.Contains(strings.Fields("html head body p a span div pre code ul li table thead tbody tr th td"), n.Data) {
				t.Errorf("%q makes a <%s>", source, n.Data)
			}
			for _, a := range n.Attr {
				if !slices.Contains(strings.Fields("class title href target rel tabindex align"), a.Key) || a.Key == "href" && !strings.HasPrefix(a.Val, "https://example.com/") {
					t.Errorf("%q makes %s=%q", source, a.Key, a.Val)
				}
			}
		}
		if !slices.Equal(strings.Fields(text), strings.Fields(shown)) {
			t.Errorf("%q shows %q, want %q", source, text, shown)
		}
	}
}

func TestCodeIsHighlightedByLanguageOrFileName(t *testing.T) {
	for _, got := range []string{markup.Markdown("```go\nfunc f() {}\n```"), markup.Code("tool.go", "func f() {}")} {
		if !strings.Contains(got, `<span class="kd">func</span>`) {
			t.Error(got)
		}
	}
}
