package shell

import (
	"errors"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/mentask-go/mentask/internal/limits"
)

// reader walks a line in the order in which the shell runs it.
type reader struct {
	source string
	parts  []Part
	err    error

	// dir is the current folder. Once lost is set, it is only the best guess.
	dir, home string
	lost      bool
	// temp says, of each variable that the line sets, whether it only ever
	// holds a name made by mktemp.
	temp map[string]bool

	// These count against the limits on nesting, expansion, text and paths.
	depth, budget, parsed, named int
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// nested runs f one level deeper, unless that is too deep.
func (r *reader) nested(f func()) {
	if r.depth++; r.depth > limits.CommandDepth {
		r.fail(errors.New("it is nested too deeply"))
	} else {
		f()
	}
	r.depth--
}

// subshell runs f where a change of folder does not last.
func (r *reader) subshell(f func()) {
	dir, lost := r.dir, r.lost
	r.nested(f)
	r.dir, r.lost = dir, lost
}

// perhaps runs f where the shell may run it once, many times or not at all.
func (r *reader) perhaps(f func()) {
	dir := r.dir
	r.nested(f)
	r.lost = r.lost || r.dir != dir
}

func (r *reader) stmts(lists ...[]*syntax.Stmt) {
	for _, list := range lists {
		for _, s := range list {
			r.stmt(s)
		}
	}
}

func (r *reader) stmt(s *syntax.Stmt) {
	if s == nil {
		return
	}
	var stdin *word
	for _, redirect := range s.Redirs {
		stdin = r.redirect(redirect, stdin)
	}
	if s.Background || s.Coprocess {
		r.subshell(func() { r.command(s.Cmd, stdin) })
	} else {
		r.command(s.Cmd, stdin)
	}
}

func (r *reader) command(cmd syntax.Command, stdin *word) {
	switch c := cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		r.call(c, stdin)
	case *syntax.BinaryCmd:
		r.binary(c)
	case *syntax.Subshell:
		r.subshell(func() { r.stmts(c.Stmts) })
	case *syntax.Block:
		r.nested(func() { r.stmts(c.Stmts) })
	case *syntax.IfClause:
		for ; c != nil; c = c.Else {
			r.perhaps(func() { r.stmts(c.Cond, c.Then) })
		}
	case *syntax.WhileClause:
		r.loop(c.Cond, c.Do)
	case *syntax.ForClause:
		if each, ok := c.Loop.(*syntax.WordIter); ok {
			r.assigns(each.Name.Value, "for "+each.Name.Value, false)
		}
		r.inside(c.Loop)
		r.loop(c.Do)
	case *syntax.CaseClause:
		r.inside(c)
	case *syntax.TimeClause:
		r.nested(func() { r.stmt(c.Stmt) })
	case *syntax.DeclClause:
		r.declare(c)
	case *syntax.TestClause:
		r.inside(c)
	case *syntax.FuncDecl:
		r.opaque(r.brief(c))
		r.perhaps(func() { r.stmt(c.Body) })
	default:
		r.opaque(r.text(c))
		r.inside(c)
	}
}

// loop reads a body that changes folder a second time, from where it ended up.
func (r *reader) loop(lists ...[]*syntax.Stmt) {
	lost := r.lost
	if r.perhaps(func() { r.stmts(lists...) }); r.lost && !lost {
		r.perhaps(func() { r.stmts(lists...) })
	}
}

func (r *reader) binary(c *syntax.BinaryCmd) {
	switch c.Op {
	case syntax.AndStmt:
		r.stmt(c.X)
		r.stmt(c.Y)
	case syntax.OrStmt:
		r.stmt(c.X)
		r.perhaps(func() { r.stmt(c.Y) })
	default:
		dir, lost := r.dir, r.lost
		r.stmt(c.X)
		r.dir, r.lost = dir, lost
		r.subshell(func() { r.stmt(c.Y) })
	}
}

// inside finds the commands that hide in words and expressions.
func (r *reader) inside(root syntax.Node) {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.CmdSubst:
			r.subshell(func() { r.stmts(n.Stmts) })
			return false
		case *syntax.ProcSubst:
			r.subshell(func() { r.stmts(n.Stmts) })
			return false
		case *syntax.Stmt:
			r.perhaps(func() { r.stmt(n) })
			return false
		case *syntax.ExtGlob:
			if strings.ContainsAny(n.Pattern.Value, "$`") {
				r.unknown(r.text(n))
			}
		default:
			if r.evaluates(node) {
				r.opaque(r.brief(node))
			}
		}
		return true
	})
}

// evaluates reports whether bash would take a variable's value as an
// expression, in which "a[$(cmd)]" runs cmd, or would assign on the way.
func (r *reader) evaluates(node syntax.Node) bool {
	switch n := node.(type) {
	case *syntax.ArithmExp:
		return !r.numeric(n.X)
	case *syntax.CStyleLoop:
		return true
	case *syntax.ParamExp:
		return n.Excl || n.Index != nil && !r.numeric(n.Index) ||
			n.Slice != nil && (!r.numeric(n.Slice.Offset) || !r.numeric(n.Slice.Length)) ||
			n.Exp != nil && (n.Exp.Op == syntax.OtherParamOps || n.Exp.Op == syntax.AssignUnset || n.Exp.Op == syntax.AssignUnsetOrNull)
	case *syntax.Assign:
		return n.Index != nil || n.Array != nil
	case *syntax.BinaryTest:
		return n.Op >= syntax.TsEql && n.Op <= syntax.TsGtr && (!r.numeric(n.X) || !r.numeric(n.Y))
	case *syntax.UnaryTest:
		return n.Op == syntax.TsVarSet || n.Op == syntax.TsRefVar
	}
	return false
}

func (r *reader) numeric(node syntax.Node) bool {
	return node == nil || !strings.ContainsFunc(r.text(node), func(c rune) bool { return !strings.ContainsRune("0123456789 +-*/%()<>@", c) })
}

// text is a node as it was written.
func (r *reader) text(node syntax.Node) string {
	start, end := int(node.Pos().Offset()), int(node.End().Offset())
	if start > end || end > len(r.source) {
		return "…"
	}
	return r.source[start:end]
}

// brief keeps deeply nested expressions from being copied at every level.
func (r *reader) brief(node syntax.Node) string {
	const most = 200
	if text := r.text(node); len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(r.text(node)[:most], "") + "…"
}

// opaque adds a part for something that is no command but can change what the
// commands after it do.
func (r *reader) opaque(text string) {
	r.parts = append(r.parts, Part{Text: text, Spellings: []string{text}})
}

// unknown adds a part that could turn out to be any command.
func (r *reader) unknown(text string) {
	r.parts = append(r.parts, Part{Text: text, Spellings: []string{text}, Beginnings: []string{""}})
}

// redirect returns the text that stdin holds afterwards, if it is in the line.
func (r *reader) redirect(rd *syntax.Redirect, stdin *word) *word {
	if rd.N != nil && strings.HasPrefix(rd.N.Value, "{") {
		r.opaque(r.text(rd.N))
	}
	use := Written
	switch rd.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		if rd.Hdoc == nil {
			return &word{known: true}
		}
		r.inside(rd.Hdoc)
		body := rd.Hdoc.Lit()
		quoted := strings.ContainsAny(r.text(rd.Word), `'"\`)
		return &word{text: body, known: body != "" && (quoted || !strings.Contains(body, `\`))}
	case syntax.WordHdoc:
		r.inside(rd.Word)
		return new(r.word(rd.Word.Parts))
	case syntax.DplIn, syntax.DplOut:
		if target := rd.Word.Lit(); target != "" && strings.Trim(target, "0123456789-") == "" {
			return stdin
		}
	case syntax.RdrIn:
		use, stdin = Opened, nil
	}
	part := Part{Kind: Reads}
	for _, w := range r.words(rd.Word) {
		r.addPath(&part, w, use)
	}
	if rd.Op == syntax.RdrOut || rd.Op == syntax.RdrAll || rd.Op == syntax.RdrClob {
		part.overwrite(part.Paths)
	}
	if part.Kind == Runs {
		part.Text = rd.Op.String() + " " + r.text(rd.Word)
	}
	r.parts = append(r.parts, part)
	return stdin
}

func (r *reader) call(c *syntax.CallExpr, stdin *word) {
	var env []string
	for _, a := range c.Assigns {
		r.inside(a)
		if len(c.Args) == 0 {
			r.assigns(a.Name.Value, r.text(a), r.isMktemp(a))
		} else if !harmlessVariable(a.Name.Value) {
			env = append(env, r.text(a))
		}
	}
	if args := r.words(c.Args...); len(args) > 0 {
		r.simple(command{env: env, args: args, stdin: stdin})
	}
}

func (r *reader) declare(c *syntax.DeclClause) {
	harmless := c.Variant.Value == "export"
	for _, a := range c.Args {
		r.inside(a)
		harmless = harmless && a.Name != nil && harmlessVariable(a.Name.Value)
		if a.Name != nil {
			r.noteVariable(a.Name.Value, r.isMktemp(a))
		}
	}
	if !harmless {
		r.opaque(r.text(c))
	}
}

// assigns notes a shell variable. One in lower case is the script's own; any
// other may be in the environment already, where it changes what programs do.
func (r *reader) assigns(name, text string, temp bool) {
	r.noteVariable(name, temp)
	if !harmlessVariable(name) && (name != strings.ToLower(name) || strings.Contains(name, "_proxy") || strings.HasPrefix(name, "npm_")) {
		r.opaque(text)
	}
}

func (r *reader) noteVariable(name string, temp bool) {
	if r.temp == nil {
		r.temp = map[string]bool{}
	}
	was, seen := r.temp[name]
	r.temp[name] = temp && (was || !seen)
	r.lost = r.lost || name == "CDPATH"
}

func (r *reader) isMktemp(a *syntax.Assign) bool {
	if a.Value == nil || a.Append {
		return false
	}
	text := strings.Trim(r.text(a.Value), `"`)
	return text == "$(mktemp)" || text == "$(mktemp -d)"
}

// harmlessVariable names those that cannot make a program run or load other code.
func harmlessVariable(name string) bool {
	switch name {
	case "CI", "DEBUG", "TZ", "LANG", "LC_ALL", "LC_COLLATE", "LC_CTYPE", "NO_COLOR", "FORCE_COLOR", "COLUMNS", "IFS",
		"GOOS", "GOARCH", "GOMAXPROCS", "CGO_ENABLED", "NODE_ENV", "RUST_BACKTRACE", "RUST_LOG",
		"PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE":
		return true
	}
	return false
}
