package toolbox

import (
	"go/scanner"
	"go/token"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// everydayPrograms are programs whose use is no sign that a tool is missing.
const everydayPrograms = " cd ls cat echo printf pwd head tail grep rg find mkdir rm cp mv touch chmod diff which test [ true false sleep sed " +
	"git gh go gofmt golangci-lint cargo npm npx pnpm yarn make pytest mvn gradle docker pip uv ruff tsc "

// varyingText matches what differs between two uses of one inline script: quoted
// text, file names and numbers.
var varyingText = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\\?"[^"\n]*"|'[^'\n]*'|[\w./-]*\d[\w./-]*|[\w.-]*/[\w./-]+|\s+`)
})

// commandShape reduces a command line to its programs, flags and inline scripts.
// It is empty for everyday commands.
func commandShape(line string) string {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return ""
	}
	text := func(w *syntax.Word) string { return line[w.Pos().Offset():min(int(w.End().Offset()), len(line))] }
	var shape []string
	unusual := false
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.ForClause, *syntax.WhileClause:
			shape, unusual = append(shape, "loop"), true
		case *syntax.Redirect:
			if node.Hdoc != nil {
				shape = append(shape, varyingText().ReplaceAllString(text(node.Hdoc), ""))
			}
		case *syntax.CallExpr:
			for i, word := range node.Args {
				switch arg := text(word); {
				case i == 0:
					shape = append(shape, path.Base(arg))
					unusual = unusual || !strings.Contains(everydayPrograms, " "+path.Base(arg)+" ") && !runsTests(line)
				case strings.HasPrefix(arg, "-"):
					flag, _, _ := strings.Cut(arg, "=")
					shape = append(shape, strings.TrimRight(flag, "0123456789"))
				case strings.ContainsAny(arg, "{(") && len(arg) > 2:
					shape = append(shape, varyingText().ReplaceAllString(arg[1:len(arg)-1], ""))
				}
			}
		}
		return true
	})
	if !unusual {
		return ""
	}
	return strings.Join(shape, " ")
}

func runsTests(line string) bool {
	return strings.Contains(line, "-m pytest") || strings.Contains(line, "-m unittest") || strings.Contains(line, "node --test")
}

// programShape reduces Go source to the set of exported names that it selects,
// which survives renaming, reordering and other constants.
func programShape(source string) string {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), []byte(source), nil, 0)
	var names []string
	var owner string
	for last := token.ILLEGAL; last != token.EOF; {
		_, tok, lit := s.Scan()
		if tok == token.IDENT && last == token.PERIOD && token.IsExported(lit) && owner != "in" && owner != "input" {
			names = append(names, lit)
		}
		if last = tok; tok == token.IDENT {
			owner = lit
		}
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), " ")
}
