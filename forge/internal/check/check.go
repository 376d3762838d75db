// Package check decides whether source is a plugin, and says what that plugin
// is: its name, schema, hooks and capabilities. It runs none of the code and
// needs no Go toolchain.
package check

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"time"

	"github.com/mentask-go/mentask/forge/internal/embedded"
	"github.com/mentask-go/mentask/forge/internal/fault"
	"github.com/mentask-go/mentask/forge/internal/stdlib"
	"github.com/mentask-go/mentask/internal/limits"
)

// Spec is what a plugin's source says about it.
type Spec struct {
	Name, Description string
	// Schema is the JSON Schema of Input. It is empty if there is no Run.
	Schema string
	Allow  Capabilities
	// Hooks are the exported hook functions, such as "ToolCall".
	Hooks []string
	// Seams are the exported functions that //mentask:provides names, such as "Context".
	Seams []string
	// Match limits the hooks to tools of that name.
	Match string
	// Timeout is the plugin's own time limit, or 0.
	Timeout time.Duration
	// Embeds are the variables that hold the plugin's other files.
	Embeds []embedded.Var
	// LeavesState is set if a call may change its process for the next one.
	LeavesState bool
}

// IsTool reports whether the plugin has a Run function.
func (s *Spec) IsTool() bool { return s.Schema != "" }

// Checker checks plugins one at a time, and shares the standard library's types
// among them. The zero value is ready.
type Checker struct {
	// Unconfined says that the kernel will not enforce the plugin's capabilities. Packages
	// that could evade the check of symbols are then refused.
	Unconfined bool
	// Passed is called after each stage that succeeds: "parse", "types", "capabilities".
	Passed func(stage string)

	fset     *token.FileSet
	importer types.Importer
	timeout  time.Duration
}

// unit is one file on its way through the stages.
type unit struct {
	fset     *token.FileSet
	file     *ast.File
	pkg      *types.Package
	info     *types.Info
	problems []problem
	// topic is given to the problems that are reported next.
	topic fault.Topic
}

type problem struct {
	pos   token.Pos
	text  string
	topic fault.Topic
}

// Check returns the plugin that src is, or a [*fault.Error] with file, line and
// remedy for each of the first few problems.
func (c *Checker) Check(filename string, src []byte) (*Spec, error) {
	if c.fset == nil {
		c.fset = token.NewFileSet()
		c.importer = stdlib.Importer(c.fset)
	}
	u := &unit{fset: c.fset, topic: fault.Format}
	var err error
	if u.file, err = parser.ParseFile(c.fset, filename, src, parser.ParseComments|parser.SkipObjectResolution); err != nil {
		return nil, parseError(err)
	}
	c.passed("parse")

	spec := &Spec{Name: u.file.Name.Name, Description: strings.Join(strings.Fields(u.file.Doc.Text()), " ")}
	u.checkName()
	u.topic = fault.Capabilities
	u.readDirectives(spec)
	u.topic = fault.Imports
	u.checkImports(c.importer, spec.Allow, c.Unconfined)
	if len(u.problems) == 0 {
		importer := c.importer
		err = runWithTimeout(cmp.Or(c.timeout, limits.PluginCheckTimeout), func() {
			u.topic = "" // the guide does not cover ordinary Go errors
			if u.checkConstants(); len(u.problems) > 0 {
				return
			}
			if u.checkTypes(importer); len(u.problems) == 0 {
				u.checkEntries(spec)
				u.topic = fault.Files
				u.checkEmbeds(spec)
			}
		})
	}
	if err != nil {
		c.fset = nil // the shared types may be incomplete, or still in use by the abandoned check
		return nil, fault.New(fault.Check, "%s: %v; write its types more plainly", filename, err)
	}
	if len(u.problems) > 0 {
		return nil, u.err()
	}
	c.passed("types")

	u.topic = fault.Capabilities
	if u.checkCapabilities(spec); len(u.problems) > 0 {
		return nil, u.err()
	}
	c.passed("capabilities")
	return spec, nil
}

func (c *Checker) passed(stage string) {
	if c.Passed != nil {
		c.Passed(stage)
	}
}

func (u *unit) checkTypes(importer types.Importer) {
	u.info = &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{},
		Uses:  map[*ast.Ident]types.Object{},
	}
	conf := types.Config{Importer: importer, GoVersion: "go1.26", Error: func(err error) {
		e, _ := errors.AsType[types.Error](err)
		if n := len(u.problems); n > 0 && strings.HasPrefix(e.Msg, "\t") {
			u.problems[n-1].text += fmt.Sprintf("\n\t%s: %s", u.fset.Position(e.Pos), e.Msg[1:])
			return
		}
		u.report(e.Pos, "%s", e.Msg)
	}}
	// Every error has gone to conf.Error.
	u.pkg, _ = conf.Check(u.file.Name.Name, u.fset, []*ast.File{u.file}, u.info)
	// go/types leaves this to the compiler, which knows whether there is assembly.
	for _, decl := range u.file.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && fn.Body == nil {
			u.report(fn.Name.Pos(), "missing function body")
		}
	}
}

func (u *unit) report(pos token.Pos, format string, args ...any) {
	u.problems = append(u.problems, problem{pos, fmt.Sprintf(format, args...), u.topic})
}

func (u *unit) err() error {
	slices.SortStableFunc(u.problems, func(a, b problem) int { return int(a.pos - b.pos) })
	lines := make([]string, len(u.problems))
	for i, p := range u.problems {
		lines[i] = fmt.Sprintf("%s: %s", u.fset.Position(p.pos), p.text)
	}
	return problemList(fault.Check, lines).About(u.problems[0].topic)
}

func parseError(err error) error {
	list, ok := errors.AsType[scanner.ErrorList](err)
	if !ok {
		return fault.New(fault.Parse, "%v", err)
	}
	// Errors after the first are mostly caused by it.
	return problemList(fault.Parse, []string{list[0].Error()}).About(fault.Format)
}

func problemList(stage fault.Stage, lines []string) *fault.Error {
	if extra := len(lines) - limits.PluginProblems; extra > 0 {
		lines = append(lines[:limits.PluginProblems], fmt.Sprintf("and %d more", extra))
	}
	for i, line := range lines {
		lines[i] = fault.Shorten(line)
	}
	return &fault.Error{Stage: stage, Message: strings.Join(lines, "\n")}
}
