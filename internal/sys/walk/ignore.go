package walk

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/sys/unix"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// ruleSet holds the rules of one folder, and leads to those further out.
type ruleSet struct {
	outer *ruleSet
	base  int // the length of the folder's path, with its slash
	rules []rule
}

type rule struct {
	glob string
	// head and tail are the plain text at the ends of glob, which settle most
	// names without a call to the matcher.
	head, tail  string
	negated     bool
	foldersOnly bool
	anchored    bool
}

// ignores lets the last rule of the nearest folder decide.
func (s *ruleSet) ignores(path, name string, folder bool) bool {
	for ; s != nil; s = s.outer {
		for i := range slices.Backward(s.rules) {
			r, subject := &s.rules[i], name
			if r.anchored {
				subject = path[s.base:]
			}
			if (folder || !r.foldersOnly) && strings.HasPrefix(subject, r.head) && strings.HasSuffix(subject, r.tail) &&
				doublestar.MatchUnvalidated(r.glob, subject) {
				return !r.negated
			}
		}
	}
	return false
}

// rulesIn adds the rules of the open folder at path. A repository starts afresh.
func rulesIn(dir int, path string, outer *ruleSet) *ruleSet {
	var rules []rule
	if unix.Faccessat(dir, ".git", unix.F_OK, 0) == nil {
		outer, rules = nil, readRules(dir, ".git/info/exclude")
	}
	if rules = append(rules, readRules(dir, ".gitignore")...); len(rules) == 0 {
		return outer
	}
	return &ruleSet{outer, len(path), rules}
}

// outerRules returns the rules of the folders above dir, and the path from the
// highest of them to dir. A folder that is itself ignored was asked for by
// name, so the rules that would hide it are dropped.
func outerRules(dir, top string) (rules *ruleSet, prefix string) {
	if !paths.Within(top, dir) {
		top = dir
	}
	for at := dir; at != "/"; at = filepath.Dir(at) {
		if _, err := os.Lstat(filepath.Join(at, ".git")); err == nil {
			top = at
			break
		}
	}
	for name := range strings.FieldsFuncSeq(dir[len(top):], func(r rune) bool { return r == '/' }) {
		if f, err := os.Open(filepath.Join(top, prefix)); err == nil {
			rules = rulesIn(int(f.Fd()), prefix, rules)
			f.Close()
		}
		if rules.ignores(prefix+name, name, true) {
			rules = nil
		}
		prefix += name + "/"
	}
	return rules, prefix
}

func readRules(dir int, name string) (rules []rule) {
	f, err := openAt(dir, name, asFile)
	if err != nil {
		return nil
	}
	defer f.Close()
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data, _ := io.ReadAll(io.LimitReader(f, limits.IgnoreBytes)) // what could be read still counts
	text, _ := textfile.Decode(data)                             // so do the lines beside a badly encoded one
	for line := range strings.SplitSeq(string(text), "\n") {
		if r, ok := parseRule(line); ok {
			rules = append(rules, r)
		}
	}
	return rules
}

// fromGit respells a pattern for the matcher, which gives braces a meaning and
// has no named classes.
var fromGit = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(`\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`, "[:alpha:]", "a-zA-Z", "[:alnum:]", "a-zA-Z0-9",
		"[:digit:]", "0-9", "[:xdigit:]", "0-9a-fA-F", "[:lower:]", "a-z", "[:upper:]", "A-Z", "[:space:]", " \t")
})

func parseRule(line string) (r rule, ok bool) {
	for strings.HasSuffix(line, " ") && !strings.HasSuffix(line, `\ `) {
		line = line[:len(line)-1]
	}
	if strings.HasPrefix(line, "#") {
		return r, false
	}
	line, r.negated = strings.CutPrefix(line, "!")
	line, r.foldersOnly = strings.CutSuffix(line, "/")
	r.anchored = strings.Contains(line, "/")
	line = strings.TrimPrefix(line, "/")
	if strings.HasSuffix(line, "/**") {
		line += "/*" // for git this names what is inside a folder, not the folder
	}
	r.glob = fromGit().Replace(line)
	r.head, r.tail = r.glob, r.glob
	const special = `*?[]\`
	if i := strings.IndexAny(r.glob, special); i >= 0 {
		r.head, r.tail = r.glob[:i], strings.TrimPrefix(r.glob[strings.LastIndexAny(r.glob, special)+1:], "/")
	}
	return r, line != "" && doublestar.ValidatePattern(r.glob)
}
