package shell

import (
	"cmp"
	"slices"
	"strings"
)

const asRoot = "runs as another user"

// wrapping describes a program that runs the command in its arguments.
type wrapping struct {
	// valued is as for scan, and skip counts the operands before the command.
	valued string
	skip   int
	// plain lists the flags with which the wrapper adds nothing to what its
	// command does. If it is empty, the wrapper needs approval of its own.
	plain string
}

func wrappingOf(name string) (wrapping, bool) {
	switch name {
	case "command", "builtin", "nohup", "exec":
		return wrapping{valued: "a", plain: "-p"}, true
	case "time":
		return wrapping{valued: "fo --format --output", plain: "-p -v -f --format --verbose"}, true
	case "nice":
		return wrapping{valued: "n --adjustment", plain: "-n --adjustment"}, true
	case "stdbuf":
		return wrapping{valued: "ioe --input --output --error", plain: "-i -o -e"}, true
	case "timeout", "gtimeout":
		return wrapping{valued: "sk --signal --kill-after", skip: 1, plain: "-s -k -v --signal --kill-after --preserve-status --foreground"}, true
	case "ionice":
		return wrapping{valued: "cnp --class --classdata"}, true
	case "setsid", "busybox", "toybox", "caffeinate", "unbuffer", "chronic", "unshare", "valgrind", "npx", "bunx", "uvx":
		return wrapping{}, true
	case "strace", "ltrace":
		return wrapping{valued: "aeEoOpPsSuI"}, true
	case "taskset", "chrt", "chroot":
		return wrapping{skip: 1}, true
	case "sudo", "doas", "pkexec":
		return wrapping{valued: "ughpCDRTUrt --user --group --host --prompt --chdir --chroot"}, true
	}
	return wrapping{}, false
}

// wrapper handles a command that runs other commands, adding parts for those.
func (r *reader) wrapper(p *Part, name string, args []word, stdin *word) bool {
	switch name {
	case "sh", "bash", "dash", "zsh", "ksh", "ash", "fish":
		r.shell(p, name, args, stdin)
	case "eval":
		p.Kind = Wraps
		r.code(p, scanLeading(args, "").operands...)
	case "--": // the parser takes the one in "time -- cmd" for the program
		p.Beginnings = []string{""}
		r.inner(args, stdin)
	case "trap":
		r.subshell(func() { r.code(p, append(scan(args, "").operands, literal(""))[0]) })
	case "watch":
		r.subshell(func() { r.code(p, scanLeading(args, "n --interval").operands...) })
	case "su", "runuser", "script", "flock":
		o := scan(args, "cwsugE --command --timeout")
		r.subshell(func() { r.code(p, o.values("-c --command")...) })
		if name == "flock" && !o.has("-c") {
			r.inner(from(scanLeading(args, "wE --timeout").operands, 1), stdin)
		}
	case "env":
		r.subshell(func() { r.env(p, args, stdin) })
	case "xargs":
		r.xargs(p, args)
	case "find":
		r.find(p, args)
	case "uv", "poetry", "pipenv", "bundle", "npm", "pnpm", "yarn":
		if len(args) > 1 && (args[0].text == "exec" || args[0].text == "run" && (name == "uv" || name[0] == 'p' && name != "pnpm")) {
			r.hint(scanLeading(args[1:], "p --with --python --package").operands)
		}
		return false
	default:
		return r.prefix(p, name, args, stdin)
	}
	return true
}

func (r *reader) prefix(p *Part, name string, args []word, stdin *word) bool {
	w, ok := wrappingOf(name)
	if !ok {
		return false
	}
	o := scanLeading(args, w.valued)
	switch name {
	case "npx", "bunx", "uvx":
		r.hint(o.operands)
		return false
	case "sudo", "doas", "pkexec":
		p.Outside = asRoot
		r.subshell(func() { r.env(new(Part), append([]word{literal("--")}, o.operands...), stdin) })
		return true
	case "command":
		if o.has("-v -V") {
			p.Kind = Reads
			return true
		}
	}
	if w.plain != "" && o.only(w.plain) {
		p.Kind = Wraps
	} else if o.unsure {
		p.Beginnings = []string{""}
	}
	r.inner(from(o.operands, w.skip), stdin)
	return true
}

func (r *reader) inner(args []word, stdin *word) {
	if len(args) > 0 {
		r.simple(command{args: args, stdin: stdin})
	}
}

// hint adds the command that a package runner such as npx starts. Rules that
// forbid see it, but it needs no approval apart from the runner's.
func (r *reader) hint(args []word) {
	at := len(r.parts)
	if r.inner(args, nil); at < len(r.parts) {
		r.parts[at].Kind = Wraps
	}
}

// code reads words as a script, as eval does.
func (r *reader) code(p *Part, words ...word) {
	var texts []string
	for _, w := range words {
		if !w.known {
			p.Kind, p.Beginnings = Runs, []string{""}
			return
		}
		texts = append(texts, w.text)
	}
	r.script(strings.Join(texts, " "))
}

func (r *reader) shell(p *Part, name string, args []word, stdin *word) {
	args = slices.Clone(args)
	for i, w := range args {
		if w.known && strings.HasPrefix(w.text, "+") { // "+e" is an option as well
			args[i].text = "-" + w.text[1:]
		}
	}
	o := scanLeading(args, "oO --rcfile --init-file")
	// Other shells have a syntax of their own, and -l and -i load the user's files.
	if o.only("-c -e -u -x -o -s --noprofile --norc") && (name == "sh" || name == "bash" || name == "dash") {
		p.Kind = Wraps
	}
	switch {
	case o.has("-c") && len(o.operands) > 0:
		r.subshell(func() { r.code(p, o.operands[0]) })
	case o.has("--version --help"):
	case len(o.operands) > 0 && !o.has("-s"):
		r.sourced(p, o.operands)
	case stdin != nil:
		r.subshell(func() { r.code(p, *stdin) })
	default:
		r.code(p, word{})
	}
}

// sourced handles a shell script in a file. One that comes through a pipe is
// the line's own text, hidden.
func (r *reader) sourced(p *Part, operands []word) {
	p.Kind = Runs
	if len(operands) == 0 {
		return
	}
	if file := operands[0]; !file.known || file.text == "-" || strings.HasPrefix(file.text, "/dev/") || strings.HasPrefix(file.text, "/proc/") {
		r.code(p, word{})
	}
	r.operands(p, operands)
	r.addPath(p, operands[0], Executed)
}

func (r *reader) env(p *Part, args []word, stdin *word) {
	o := scanLeading(args, "uCSa --unset --chdir --split-string --argv0")
	if o.only("-i -u -C --unset --chdir --ignore-environment") {
		p.Kind = Wraps
	}
	for _, dir := range o.values("-C --chdir") {
		r.changeDir(p, dir)
	}
	rest := o.operands
	for len(rest) > 0 {
		name, _, isAssignment := strings.Cut(rest[0].text, "=")
		if rest[0].text != "-" && (!isAssignment || strings.ContainsAny(name, "$`")) {
			break
		}
		if !harmlessVariable(name) || !rest[0].known {
			p.Kind = Runs
		}
		rest = rest[1:]
	}
	switch split := o.values("-S --split-string"); {
	case len(split) > 0:
		r.code(p, append(split, rest...)...)
	case len(rest) == 0:
		p.Kind = Runs // it prints the environment, which may hold secrets
	default:
		r.inner(rest, stdin)
	}
}

func (r *reader) xargs(p *Part, args []word) {
	o := scanLeading(args, "aEILnPsdJ --arg-file --max-args --max-procs --max-chars --delimiter --process-slot-var")
	if o.only("-0 -r -t -n -P -I -L -d --null --no-run-if-empty --max-args --max-procs") {
		p.Kind = Wraps
	}
	if len(o.operands) == 0 {
		return
	}
	marker := "{}"
	for _, w := range o.values("-I -J --replace") {
		marker = cmp.Or(w.text, marker)
	}
	inner := fillIn(o.operands, marker)
	if !o.has("-I") {
		inner = append(inner, word{text: "{}"})
	}
	r.inner(inner, nil)
}

// fillIn makes the words that hold marker unknown.
func fillIn(args []word, marker string) []word {
	args = slices.Clone(args)
	for i := range args {
		args[i].known = args[i].known && !strings.Contains(args[i].text, marker)
	}
	return args
}

func (r *reader) find(p *Part, args []word) {
	p.Kind = Reads
	for len(args) > 0 && slices.Contains([]string{"-H", "-L", "-P", "-E", "-x"}, args[0].text) {
		args = args[1:]
	}
	found := Discard{Dir: r.dir, Changed: true, Untracked: true}
	var starts []word
	for ; len(args) > 0 && !strings.HasPrefix(args[0].text, "-") && args[0].text != "(" && args[0].text != "!"; args = args[1:] {
		starts = append(starts, args[0])
	}
	if len(starts) == 0 {
		starts = []word{literal(".")}
	}
	for _, w := range starts {
		r.addPath(p, w, Listed)
	}
	found.Paths, _ = r.discardedPaths(starts)
	negated := slices.ContainsFunc(args, func(w word) bool { return slices.Contains([]string{"-o", "-or", "!", "-not", ","}, w.text) })

	for ; len(args) > 0; args = args[1:] {
		switch w := args[0]; w.text {
		case "-name":
			if len(args) > 1 && args[1].known && !negated && p.Discards == nil {
				found.Name = args[1].text
			}
		case "-delete":
			p.Kind, p.Discards = Runs, new(found)
			for _, w := range starts {
				r.addPath(p, w, Written)
			}
		case "-fprint", "-fprint0", "-fprintf", "-fls", "-files0-from":
			p.Kind = Runs
			r.addPath(p, append(from(args, 1), word{})[0], Written)
		case "-exec", "-execdir", "-ok", "-okdir":
			args = args[r.findExec(args[1:], found):]
		default:
			if !w.known {
				p.Kind = Runs
			}
		}
	}
}

// findExec reads the command after -exec, and returns how many words it took.
func (r *reader) findExec(args []word, found Discard) int {
	end := len(args)
	for i, w := range args {
		if w.text == ";" || w.text == "+" && i > 0 && args[i-1].text == "{}" {
			end = i
			break
		}
	}
	at := len(r.parts)
	r.subshell(func() { r.inner(fillIn(args[:end], "{}"), nil) })
	if operands := scan(args[:end], "").operands; len(operands) == 2 && operands[1].text == "{}" && at < len(r.parts) && r.parts[at].Discards != nil {
		r.parts[at].Discards = &found
	}
	return end
}
