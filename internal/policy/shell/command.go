package shell

import (
	"os"
	"path"
	"slices"
	"strings"
)

// command is a program with its arguments.
type command struct {
	// env holds the assignments in front that could change what the program does.
	env   []string
	args  []word
	stdin *word
}

// simple adds the part for a command, and those for the commands that it wraps.
func (r *reader) simple(c command) {
	program := c.args[0]
	name := path.Base(program.text)
	at := len(r.parts)
	r.parts = append(r.parts, Part{})

	var p Part
	p.spell(c.env, c.args)
	p.Text = p.Spellings[0]
	if !program.known || program.pattern != "" {
		p.Beginnings = []string{""}
		r.addPath(&p, program, Executed)
		r.operands(&p, r.expand(c.args[1:]))
		r.parts[at] = p
		return
	}
	// On the usual macOS file system, "RM" runs rm.
	folded := strings.ToLower(name)
	args := r.expand(c.args[1:])
	p.spell(nil, append([]word{literal(folded)}, c.args[1:]...))
	p.spell(nil, append([]word{literal(folded)}, args...))
	if len(c.env) > 0 {
		p.spell(nil, c.args)
	}
	r.nested(func() { r.classify(&p, folded, args, c.stdin) })

	// A program in the workspace may be called ls and do anything.
	ours := program.text == name || slices.Contains([]string{"/bin/", "/usr/bin/"}, strings.TrimSuffix(program.text, name))
	if !ours {
		r.addPath(&p, program, Executed)
	}
	if !ours || folded != name || len(c.env) > 0 {
		p.Kind = Runs
	}
	if p.Discards == nil && !strings.HasPrefix(p.Outside, asRoot) {
		p.Family = family(c, folded)
	}
	r.parts[at] = p
}

func (r *reader) classify(p *Part, name string, args []word, stdin *word) {
	if r.wrapper(p, name, args, stdin) || r.builtin(p, name, args) || r.reading(p, name, args) || r.writing(p, name, args) {
		return
	}
	if name == "git" {
		r.git(p, args)
		return
	}
	r.operands(p, args)
	r.scripts(p, name, args)
	r.otherDeletions(p, name, args)
	network(p, name, args)
}

// spell adds one way to write the command, both with quotes and without.
func (p *Part) spell(env []string, args []word) {
	quoted, bare := slices.Clone(env), slices.Clone(env)
	known := true
	for _, w := range args {
		if known && !w.known {
			known = false
			p.Beginnings = append(p.Beginnings, strings.Join(bare, " "))
		}
		bare = append(bare, w.text)
		if w.known && w.pattern == "" {
			w.text = quote(w.text, " \t\n'\"$`*?")
		} else if w.known {
			w.text = quote(w.text, " \t\n'\"$`")
		}
		quoted = append(quoted, w.text)
	}
	for _, words := range [][]string{quoted, bare} {
		if text := strings.Join(words, " "); !slices.Contains(p.Spellings, text) {
			p.Spellings = append(p.Spellings, text)
		}
	}
}

// operands notes whatever an unknown program might take as a path.
func (r *reader) operands(p *Part, args []word) {
	for _, w := range args {
		if w.known {
			if before, after, ok := strings.Cut(w.text, "="); ok && !strings.Contains(before, "/") {
				w.text = r.tilde(after)
			} else if strings.HasPrefix(w.text, "-") {
				continue
			}
			w.text = strings.TrimPrefix(w.text, "@") // curl's way to send a file
		}
		r.addPath(p, w, Named)
	}
}

// tilde expands the value in a word such as of=~/x, as bash does.
func (r *reader) tilde(value string) string {
	if strings.HasPrefix(value, "~/") {
		return r.home + value[1:]
	}
	return value
}

// scripts finds the files whose code a program runs. For an interpreter that is
// its first operand; a later one may be a log, which is no part of an approval.
func (r *reader) scripts(p *Part, name string, args []word) {
	switch strings.TrimRight(name, "0123456789.") {
	case "make":
		r.addPath(p, literal("Makefile"), Executed)
	case "npm", "pnpm", "yarn":
		r.addPath(p, literal("package.json"), Executed)
	case "go":
		if o := scan(args, ""); len(o.operands) > 1 && o.operands[0].text == "run" {
			target := o.operands[1]
			if target.known && !strings.HasSuffix(target.text, ".go") {
				target.pattern = target.text + "/*.go"
			}
			r.addPath(p, target, Executed)
		}
	case "python", "node", "ruby", "perl", "php", "lua", "tsx", "pwsh":
		if o := scan(args, "WXIr"); len(o.operands) > 0 {
			r.interpreted(p, o, args)
		}
	case "uv", "uvx", "npx", "deno", "bun", "bunx", "poetry", "pipx", "java", "awk", "jq":
		if i := slices.IndexFunc(args, looksLikeScript); i >= 0 {
			r.addPath(p, args[i], Executed)
		}
	}
}

func (r *reader) interpreted(p *Part, o options, args []word) {
	first := o.operands[0]
	before := scan(args[:slices.Index(args, first)], "WXIr")
	switch {
	case before.has("-m") && first.known:
		module := strings.ReplaceAll(first.text, ".", "/")
		r.addPath(p, literal(module+".py"), Executed)
		r.addPath(p, literal(module+"/__main__.py"), Executed)
	case strings.ContainsAny(first.text, "(;\n"): // code, not a file's name
	default:
		r.addPath(p, first, Executed)
		if i := slices.IndexFunc(args, looksLikeScript); i >= 0 && len(before.flags) > 0 {
			r.addPath(p, args[i], Executed)
		}
	}
}

func looksLikeScript(w word) bool {
	return w.known && slices.Contains([]string{".sh", ".py", ".js", ".mjs", ".cjs", ".ts", ".mts", ".rb", ".pl", ".jar", ".awk", ".jq"}, path.Ext(w.text))
}

// builtin handles what changes the shell itself.
func (r *reader) builtin(p *Part, name string, args []word) bool {
	o := scan(args, "")
	switch name {
	case "cd", "pushd":
		p.Kind = Reads
		r.changeDir(p, append(o.operands, literal(r.home))[0])
	case "popd":
		p.Kind, r.lost = Reads, true
	case "read", "unset":
		p.Kind = Reads
		for _, w := range o.operands {
			r.noteVariable(w.text, false)
			if !w.known || strings.Trim(w.text, "abcdefghijklmnopqrstuvwxyz0123456789") != "" {
				p.Kind = Runs
			}
		}
		if slices.ContainsFunc(o.flags, func(f flag) bool { return f.name != "-r" }) {
			p.Kind = Runs
		}
	case "set":
		if !slices.ContainsFunc(args, func(w word) bool { return w.text != "pipefail" && strings.Trim(w.text, "+-euxo") != "" }) {
			p.Kind = Reads
		}
	case "source", ".":
		r.sourced(p, o.operands)
	case "alias", "hash", "enable":
		p.Beginnings = []string{""} // they can give any command another name
	default:
		return false
	}
	return true
}

func (r *reader) changeDir(p *Part, target word) {
	r.addPath(p, target, Listed)
	if !target.known || target.text == "-" || r.err != nil {
		r.lost = true
		return
	}
	// cd shortens "link/.." by the letter, unlike every other program.
	dir := path.Clean(r.abs(target.text))
	r.addPath(p, literal(dir), Listed)
	// If there is no such folder yet, cd may fail and the line go on where it was.
	info, err := os.Stat(dir)
	r.dir, r.lost = dir, r.lost || err != nil || !info.IsDir()
}

// family is the beginning that an "always" answer may cover.
func family(c command, name string) string {
	words := 0
	switch name {
	case "pytest", "jest", "vitest", "tsc", "eslint", "prettier", "ruff", "mypy", "black", "gofmt", "goimports",
		"staticcheck", "shellcheck", "rspec", "rubocop", "phpunit", "ctest", "mkdir":
		words = 1
	case "go", "git", "cargo", "make", "just", "npm", "pnpm", "yarn", "bun", "deno", "dotnet", "mvn", "gradle", "gradlew",
		"golangci-lint", "pip", "pip3", "uv", "poetry", "bundle", "mix", "swift", "zig", "npx":
		words = 2
		if len(c.args) > 1 && slices.Contains([]string{"run", "exec", "tool", "mod", "x", "dlx", "pip"}, c.args[1].text) {
			words = 3
		}
	case "python", "python3":
		if len(c.args) > 2 && c.args[1].text == "-m" && slices.Contains([]string{"pytest", "unittest", "mypy"}, c.args[2].text) {
			return strings.Join(append(slices.Clone(c.env), c.args[0].text, "-m", c.args[2].text), " ")
		}
	}
	if words == 0 || len(c.args) < words {
		return ""
	}
	family := slices.Clone(c.env)
	for _, w := range c.args[:words] {
		// After "uv run python" or "git config", the rest is all that matters.
		if !w.known || w.text == "" || w.text[0] == '-' || strings.ContainsAny(w.text, " \t\n'\"$`") ||
			slices.Contains([]string{"python", "python3", "node", "sh", "bash", "config", "env", "eval", "push"}, w.text) {
			return ""
		}
		family = append(family, w.text)
	}
	return strings.Join(family, " ")
}
