package files

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mentask-go/mentask/internal/limits"
)

func countLines(text string) int {
	n := strings.Count(text, "\n")
	if text != "" && !strings.HasSuffix(text, "\n") {
		n++
	}
	return n
}

// count writes a number with its noun, such as "2 lines".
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

// quotePath quotes a name that is not UTF-8, or that could be mistaken for several
// lines of a result.
func quotePath(path string) string {
	if strings.ContainsFunc(path, unicode.IsControl) || !utf8.ValidString(path) {
		return strconv.Quote(path)
	}
	return path
}

// excerptAround cuts a long line down to the text on both sides of an offset.
func excerptAround(line string, offset int) string {
	from := max(0, min(offset-limits.SearchLineBytes/3, len(line)-limits.SearchLineBytes))
	to := min(len(line), from+limits.SearchLineBytes)
	part := strings.ToValidUTF8(line[from:to], "")
	if from > 0 {
		part = "…" + part
	}
	if to < len(line) {
		part += "…"
	}
	return part
}
