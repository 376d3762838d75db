// Finds the relative links in Markdown files that point at a missing file or heading.
//
//mentask:allow read
package check_links

import (
	"context"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"
)

type Input struct {
	// file or folder to check; the whole workspace by default
	Path string `json:"path,omitempty"`
}

var (
	link     = regexp.MustCompile(`\]\(<?([^)\s>]+)>?(?:\s+"[^"]*")?\)`)
	codeSpan = regexp.MustCompile("`[^`]*`")
	heading  = regexp.MustCompile(`^#{1,6}\s+(.*)`)
)

func Run(ctx context.Context, in Input) ([]string, error) {
	problems := []string{}
	root := filepath.Clean(in.Path)
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if name := entry.Name(); entry.IsDir() && path != root && (name == ".git" || name == "node_modules" || name == "vendor") {
			return filepath.SkipDir
		}
		if entry.IsDir() || filepath.Ext(path) != ".md" {
			return nil
		}
		lines, err := prose(path)
		for i, line := range lines {
			for _, m := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(line, ""), -1) {
				if problem := check(path, m[1]); problem != "" {
					problems = append(problems, fmt.Sprintf("%s:%d: %s: %s", path, i+1, m[1], problem))
				}
			}
		}
		return err
	})
	return problems, err
}

// prose returns the lines of a file, with those of code blocks left empty.
func prose(path string) ([]string, error) {
	data, err := os.ReadFile(path)
	lines := strings.Split(strings.TrimPrefix(string(data), "\uFEFF"), "\n")
	fenced := false
	for i, line := range lines {
		if strings.HasPrefix(strings.TrimSpace(line), "```") {
			fenced = !fenced
		}
		if fenced {
			lines[i] = ""
		}
	}
	return lines, err
}

func check(from, target string) string {
	u, err := url.Parse(target)
	if err != nil || u.Scheme != "" || u.Host != "" {
		return ""
	}
	path := from
	if strings.HasPrefix(u.Path, "/") {
		path = filepath.Clean(u.Path[1:])
	} else if u.Path != "" {
		path = filepath.Join(filepath.Dir(from), u.Path)
	}
	if _, err := os.Stat(path); err != nil {
		return "no such file"
	}
	if u.Fragment != "" && filepath.Ext(path) == ".md" && !anchors(path)[strings.ToLower(u.Fragment)] {
		return "no such heading"
	}
	return ""
}

// anchors names a file's headings as GitHub does.
func anchors(path string) map[string]bool {
	found := map[string]bool{}
	lines, _ := prose(path)
	for _, line := range lines {
		m := heading.FindStringSubmatch(line)
		if m == nil {
			continue
		}
		slug := strings.Map(func(r rune) rune {
			if r == ' ' {
				return '-'
			}
			if r == '-' || r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) {
				return unicode.ToLower(r)
			}
			return -1
		}, strings.TrimSpace(m[1]))
		name := slug
		for n := 1; found[name]; n++ {
			name = fmt.Sprintf("%s-%d", slug, n)
		}
		found[name] = true
	}
	return found
}
