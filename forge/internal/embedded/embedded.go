// Package embedded implements //go:embed for plugins: which files a pattern
// matches, and what value a variable then holds.
package embedded

import (
	"bytes"
	"errors"
	"fmt"
	"go/scanner"
	"go/token"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/module"

	"github.com/mentask-go/mentask/internal/limits"
)

// Kind is the type of a variable that holds files.
type Kind string

// The kinds. The first two hold exactly one file.
const (
	String Kind = "string"
	Bytes  Kind = "[]byte"
	Folder Kind = "embed.FS"
)

// Var is a package variable below a //go:embed line.
type Var struct {
	Name     string
	Kind     Kind
	Patterns []string
	Line     int
}

const directive = "//go:embed"

// ParseDirective returns the patterns of a comment. They are nil if the comment
// is not a //go:embed line.
func ParseDirective(comment string) (patterns []string, err error) {
	if strings.Fields(comment)[0] != directive {
		return nil, nil
	}
	for rest := strings.TrimSpace(comment[len(directive):]); rest != ""; rest = strings.TrimSpace(rest) {
		word := strings.Fields(rest)[0]
		pattern := word
		if rest[0] == '"' || rest[0] == '`' {
			if word, err = strconv.QuotedPrefix(rest); err != nil {
				return nil, errors.New("a quote in this //go:embed line does not end")
			}
			pattern, _ = strconv.Unquote(word) // QuotedPrefix has checked it
		}
		glob := strings.TrimPrefix(pattern, "all:")
		if _, err := path.Match(glob, ""); err != nil || glob == "." || !fs.ValidPath(glob) {
			return nil, fmt.Errorf("%q is no pattern for //go:embed; name files inside the plugin's folder, such as query.sql or templates/*.txt", pattern)
		}
		patterns, rest = append(patterns, pattern), rest[len(word):]
	}
	if patterns == nil {
		return nil, errors.New("//go:embed needs the name of a file, such as //go:embed query.sql")
	}
	return patterns, nil
}

// Patterns lists the well-formed patterns in source, which need not be valid Go.
func Patterns(source []byte) (all []string) {
	if !bytes.Contains(source, []byte(directive)) {
		return nil
	}
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), source, nil, scanner.ScanComments)
	for _, kind, text := s.Scan(); kind != token.EOF; _, kind, text = s.Scan() {
		if kind == token.COMMENT {
			patterns, _ := ParseDirective(text) // the checker reports it, with its place
			all = append(all, patterns...)
		}
	}
	return all
}

// Matches reports whether one of the patterns names a file. A pattern that
// names a folder takes what lies below it, except names that start with a dot
// or an underscore; the prefix "all:" takes those too.
func Matches(patterns []string, name string) bool {
	parts := strings.Split(name, "/")
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		glob, all := strings.CutPrefix(pattern, "all:")
		depth := min(strings.Count(glob, "/")+1, len(parts))
		ok, _ := path.Match(glob, strings.Join(parts[:depth], "/")) // a malformed pattern matches nothing
		return ok && (all || !slices.ContainsFunc(parts[depth:], func(part string) bool { return part[0] == '.' || part[0] == '_' }))
	})
}

// Find lists the regular files of a folder that the patterns name.
func Find(folder fs.FS, patterns []string) (names []string, err error) {
	seen := 0
	for _, pattern := range patterns {
		roots, _ := fs.Glob(folder, strings.TrimPrefix(pattern, "all:")) // ParseDirective has checked it
		for _, root := range roots {
			if info, err := fs.Lstat(folder, root); err == nil && info.Mode()&fs.ModeSymlink != 0 {
				return nil, fmt.Errorf("%s is a link, which //go:embed does not follow; put the file itself there", root)
			}
			err := fs.WalkDir(folder, root, func(name string, d fs.DirEntry, err error) error {
				if seen++; seen > limits.PluginFiles {
					return fmt.Errorf("//go:embed names more than %d files and folders", limits.PluginFiles)
				}
				if err == nil && d.Type().IsRegular() && Matches(patterns, name) {
					names = append(names, name)
				}
				return err
			})
			if err != nil {
				return nil, err
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// ValidName says why a plugin cannot embed a file of this name, if it cannot.
func ValidName(name string) error {
	if module.CheckFilePath(name) != nil {
		return fmt.Errorf("%q cannot be the name of a plugin's file; use a plain relative path, such as templates/page.html", name)
	}
	// The history marks a version with a file called approved, and the compiler
	// would take the others as part of the package.
	top, _, _ := strings.Cut(strings.ToLower(name), "/")
	compiled := strings.Fields(".go .s .sx .c .cc .cpp .cxx .m .f .for .f90 .swig .swigcxx .syso")
	if slices.Contains([]string{"examples.json", "routines.json", "approved", "go.mod"}, top) || slices.Contains(compiled, path.Ext(top)) {
		return fmt.Errorf("a plugin cannot embed %s from its own folder; put the files in a folder below it, such as data/", name)
	}
	return nil
}
