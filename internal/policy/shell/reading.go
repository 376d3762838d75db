package shell

import (
	"slices"
	"strings"
)

// reading describes a program that is known only to read.
type reading struct {
	// valued is as for scan.
	valued string
	// unsafe lists the flags with which it writes, runs another program, or
	// reads files that the line does not name.
	unsafe string
	// use is what it does with its operands. Named means that they are no paths.
	use Use
	// most is how many operands it takes before the next is an output, if there is such a number.
	most int
	// script lists the flags that give the pattern or program. Without one of
	// them, the first operand is that, and no path.
	script string
}

func readingOf(name string) (reading, bool) {
	switch name {
	case "echo", "true", "false", ":", "pwd", "whoami", "id", "uname", "nproc", "sleep", "seq", "basename", "dirname",
		"tr", "which", "type", "exit", "wait", "break", "continue", "uptime", "free", "expr", "getconf", "arch":
		return reading{}, true
	case "printf":
		return reading{unsafe: "-v"}, true
	case "ls":
		return reading{valued: "I --ignore --hide", use: Listed}, true
	case "stat":
		return reading{valued: "c --format --printf", use: Listed}, true
	case "test", "[":
		return reading{unsafe: "-v -R", use: Listed}, true
	case "df", "realpath", "readlink":
		return reading{use: Listed}, true
	case "du":
		return reading{valued: "d --exclude", unsafe: "-X --files0-from --exclude-from", use: Listed}, true
	case "tree":
		return reading{valued: "LIP", unsafe: "-o -R --fromfile", use: Listed}, true
	case "cat", "tac", "nl", "rev", "od", "hexdump", "cmp", "comm", "fold", "column", "expand", "strings":
		return reading{use: Opened}, true
	case "head", "tail":
		return reading{valued: "nc", use: Opened}, true
	case "cut":
		return reading{valued: "bcdf --delimiter", use: Opened}, true
	case "paste":
		return reading{valued: "d", use: Opened}, true
	case "wc":
		return reading{unsafe: "--files0-from", use: Opened}, true
	case "md5sum", "sha1sum", "sha256sum", "sha512sum", "shasum", "cksum":
		return reading{unsafe: "-c --check", use: Opened}, true
	case "base64":
		return reading{valued: "w", unsafe: "-o -i --output --input", use: Opened}, true
	case "file":
		return reading{unsafe: "-C -f -m -z -Z --compile --files-from --magic-file --uncompress --uncompress-noreport", use: Opened}, true
	case "sort":
		return reading{valued: "ktSTo", unsafe: "-o -T --output --compress-program --temporary-directory --files0-from --random-source", use: Opened}, true
	case "uniq":
		return reading{valued: "fsw", use: Opened, most: 1}, true
	case "xxd":
		return reading{valued: "cglso", unsafe: "-r", use: Opened, most: 1}, true
	case "diff":
		return reading{valued: "xIUC --exclude", unsafe: "-l -X --paginate --from-file --to-file --exclude-from", use: Searched}, true
	case "grep", "egrep", "fgrep":
		return reading{
			valued: "efmABCdD --regexp --include --exclude --exclude-dir", unsafe: "-f -R --file --exclude-from --dereference-recursive",
			use: Opened, script: "-e -f --regexp --file",
		}, true
	case "rg":
		return reading{
			valued: "efgtTmABCMjr --regexp --glob --iglob --type --type-not", unsafe: "-f -z -L --file --pre --hostname-bin --search-zip --follow",
			use: Searched, script: "-e -f --regexp --file --files",
		}, true
	case "fd", "fdfind":
		return reading{valued: "etdE", unsafe: "-x -X -l --exec --exec-batch --list-details --search-path --base-directory", use: Listed, script: "--search-path"}, true
	case "jq":
		return reading{unsafe: "-f -L --from-file --rawfile --slurpfile", use: Opened, script: "-f --from-file"}, true
	case "sed":
		return reading{valued: "efl --expression --file", unsafe: "-i -I -f --in-place --file", use: Opened, script: "-e -f --expression --file"}, true
	case "awk", "gawk", "mawk":
		return reading{valued: "Fvf", use: Opened, script: "-f"}, true
	}
	return reading{}, false
}

// reading handles a program that only reads, unless its arguments make it do more.
func (r *reader) reading(p *Part, name string, args []word) bool {
	if reportsOnly(name, args) {
		p.Kind = Reads
		return true
	}
	how, ok := readingOf(name)
	if !ok {
		return false
	}
	o := scan(args, how.valued)
	if name == "printf" {
		o = scanLeading(args, "")
	}
	files, scripts := o.operands, o.values(how.script)
	if how.script != "" && len(scripts) == 0 && len(files) > 0 {
		files, scripts = files[1:], files[:1]
	}
	if strings.HasSuffix(name, "grep") && o.has("-r -R -d --recursive --directories") {
		how.use = Searched
	}
	if name == "sed" && o.has("-i -I --in-place") {
		how.use = Written
	}
	if len(files) == 0 && (how.use == Listed || how.use == Searched) {
		files = []word{literal(".")}
	}

	p.Kind = Reads
	if o.has(how.unsafe) || o.unsure && how.unsafe != "" || !safeScripts(name, o, scripts) {
		p.Kind = Runs
		for _, w := range o.values(how.unsafe) {
			r.addPath(p, w, Named)
		}
	}
	for _, w := range o.values("-o --output") {
		if name == "sort" {
			r.addPath(p, w, Written)
		}
	}
	for i, w := range files {
		if how.most > 0 && i >= how.most {
			p.Kind = Runs
			r.addPath(p, w, Written)
		} else if how.use != Named {
			r.addPath(p, w, how.use)
		}
	}
	if o.has("-f") && (name == "awk" || name == "jq") {
		r.scripts(p, name, append(scripts, args...))
	}
	return true
}

// reportsOnly knows the uses in which a program that can do more only prints.
func reportsOnly(name string, args []word) bool {
	switch o := scan(args, "dI --date"); name {
	case "date":
		return o.only("-u -d -R -I --utc --date --iso-8601 --rfc-3339") && (len(o.operands) == 0 || len(o.operands) == 1 && strings.HasPrefix(o.operand(0), "+"))
	case "hostname":
		return len(args) == 0
	case "go":
		return len(args) == 1 && args[0].text == "version"
	case "node", "python", "python3", "gcc", "clang", "make", "git", "bash":
		return len(args) == 1 && args[0].text == "--version"
	}
	return false
}

func safeScripts(name string, o options, scripts []word) bool {
	safe := func(string) bool { return true }
	switch name {
	case "sed":
		safe = safeSed
	case "jq":
		safe = func(filter string) bool { return !containsAny(filter, "import", "include", "$ENV", "env") }
	case "awk", "gawk", "mawk":
		if !o.only("-F -v") {
			return false
		}
		safe = func(program string) bool {
			return !containsAny(program, "system", "getline", ">", "|", "@", "\\\n", "ARGV", "ENVIRON", "SYMTAB")
		}
	default:
		return true
	}
	return !slices.ContainsFunc(scripts, func(w word) bool { return !w.known || !safe(w.text) })
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// safeSed accepts addresses with p, d, q, = and s, and so none of the commands
// that write a file, read one or run a program.
func safeSed(script string) bool {
	for ok := true; ok; {
		switch script = strings.TrimLeft(script, "0123456789,$+~!;{} \npdq="); {
		case script == "":
			return true
		case script[0] == '/':
			script, ok = skipSedPart(script[1:], '/')
		case script[0] == 's' && len(script) > 1 && strings.IndexByte("/|#,:@", script[1]) >= 0:
			delimiter := script[1]
			if script, ok = skipSedPart(script[2:], delimiter); ok {
				script, ok = skipSedPart(script, delimiter)
				script = strings.TrimLeft(script, "gI")
			}
		default:
			return false
		}
	}
	return false
}

// skipSedPart gives up at a delimiter inside brackets, where seds disagree
// about whether it ends the expression.
func skipSedPart(script string, delimiter byte) (rest string, ok bool) {
	open := 0
	for i := 0; i < len(script); i++ {
		switch c := script[i]; {
		case c == delimiter:
			return script[i+1:], open == 0
		case c == '\\' && open > 0, c == '\n':
			return "", false
		case c == '\\':
			i++
		case c == '[':
			open++
		case c == ']' && open > 0 && script[i-1] != '[' && script[i-1] != '^':
			open--
		}
	}
	return "", false
}
