package shell

import (
	"slices"
	"strings"
)

func (r *reader) git(p *Part, args []word) {
	p.Git = true
	global := scanLeading(args, "Cc --git-dir --work-tree --namespace --config-env")
	p.spell(nil, append([]word{literal("git")}, global.operands...))
	for _, setting := range global.values("-c --config-env") {
		if !setting.known || strings.HasPrefix(strings.ToLower(setting.text), "alias.") {
			p.Beginnings = []string{""}
		}
	}
	verb, rest := global.operand(0), from(global.operands, 1)
	o := scan(rest, "")
	if global.only("-C -P --no-pager --no-optional-locks --literal-pathspecs") && gitReads(verb, o) {
		p.Kind = Reads
	}

	dir, lost := r.dir, r.lost
	defer func() { r.dir, r.lost = dir, lost }()
	for _, w := range global.values("-C --work-tree") {
		r.changeDir(p, w)
	}
	r.gitPaths(p, verb, rest)
	p.Content, p.runsHooks = r.gitContent(p, global, verb, rest), runsGitHooks(verb)
	if gitReads(verb, o) {
		return
	}
	p.Discards, p.GitWrite = r.gitDiscards(verb, rest), r.gitWrite(p, global, verb, rest)
	if slices.Contains([]string{"push", "pull", "fetch", "clone", "ls-remote", "submodule"}, verb) {
		p.Network = true
		p.Proxied = (verb == "clone" || verb == "ls-remote") && slices.ContainsFunc(rest, func(w word) bool { return strings.HasPrefix(w.text, "http") })
		noteHosts(p, rest)
	}
	switch verb {
	case "add", "am", "bisect", "branch", "checkout", "cherry-pick", "commit", "config", "fetch", "filter-branch", "gc", "init",
		"merge", "mv", "notes", "prune", "pull", "push", "rebase", "reflog", "remote", "repack", "reset", "restore", "revert", "rm",
		"sparse-checkout", "stash", "submodule", "switch", "symbolic-ref", "tag", "update-index", "update-ref", "worktree":
		p.Outside = "writes to .git"
	}
}

func (r *reader) gitPaths(p *Part, verb string, args []word) {
	operands := scan(args, "meSGL --message --grep --author --format").operands
	switch verb {
	case "grep":
		r.addPath(p, literal("."), Searched)
		operands = from(operands, 1)
	case "status", "check-ignore", "ls-files", "rm":
		for _, w := range operands {
			r.addPath(p, w, Listed)
		}
		return
	}
	for _, w := range operands {
		r.addPath(p, w, Named)
		if _, file, ok := strings.Cut(w.text, ":"); ok && w.known && (verb == "show" || verb == "cat-file" || verb == "diff") {
			r.addPath(p, literal(file), Opened) // as in HEAD:.env
		}
	}
	for _, w := range scan(args, " --output").values("--output") {
		r.addPath(p, w, Written)
	}
}

// gitReads reports whether a git command leaves both the files and .git alone.
func gitReads(verb string, o options) bool {
	if o.unsure || o.has("--output --ext-diff --show-signature --open-files-in-pager --help") {
		return false
	}
	switch first := o.operand(0); verb {
	case "status", "diff", "log", "show", "ls-files", "ls-tree", "rev-parse", "rev-list", "shortlog", "merge-base", "name-rev",
		"show-ref", "for-each-ref", "diff-tree", "diff-files", "diff-index", "check-ignore", "count-objects", "version", "range-diff", "cherry":
		return !slices.ContainsFunc(o.flags, func(f flag) bool { return strings.HasPrefix(f.name, "--textc") })
	case "describe":
		return !o.has("--dirty --broken") // they refresh the index
	case "blame":
		return !o.has("--contents -S --ignore-revs-file")
	case "cat-file":
		return !o.has("--textconv --filters")
	case "grep":
		return !o.has("-O -f --textconv")
	case "branch", "tag":
		listing := "-l --list --contains --no-contains --merged --no-merged --points-at"
		return o.only(listing+" -a -r -v -n --all --remotes --verbose --show-current --sort --format --no-color") &&
			(len(o.operands) == 0 || o.has(listing)) && (verb == "branch" || !o.has("-a -v"))
	case "remote":
		return first == "" || first == "get-url"
	case "stash", "worktree":
		return first == "list" || first == "show"
	case "reflog":
		return first == "" || first == "show"
	case "config":
		return o.only("-l --get --get-all --get-regexp --list --local --show-origin") &&
			(o.has("-l --get --get-all --get-regexp --list") || len(o.operands) == 1 && strings.Contains(first, "."))
	}
	return false
}

func (r *reader) gitDiscards(verb string, args []word) *Discard {
	o := scan(args, "bBcCse --source --exclude")
	all := &Discard{Dir: r.dir, Changed: true}
	forced := o.unsure || o.has("-f --force --discard-changes")
	switch verb {
	case "reset":
		if o.unsure || o.has("--hard --merge") {
			return all
		}
	case "checkout":
		// A branch's name, taken as a path, names no changed file.
		if forced || o.has("-p --patch --pathspec-from-file") {
			return all
		}
		return r.pathspec(all, o.operands)
	case "switch", "checkout-index":
		if forced {
			return all
		}
	case "restore":
		if o.has("--pathspec-from-file") {
			return all
		} else if !o.has("-S --staged") || o.has("-W --worktree") {
			return r.pathspec(all, o.operands)
		}
	case "rm":
		if forced && !o.has("--cached") {
			return r.pathspec(all, o.operands)
		}
	case "clean":
		if o.has("-n --dry-run") {
			return nil
		}
		d := &Discard{Dir: r.dir, Untracked: true}
		if o.has("-x -X") {
			d.Always = "ignored files, such as .env"
		}
		if len(o.operands) == 0 {
			o.operands = []word{literal(".")}
		}
		return r.pathspec(d, o.operands)
	case "stash":
		if first := o.operand(0); first == "drop" || first == "clear" {
			return &Discard{Always: "stashed changes"}
		}
	case "worktree":
		if forced && o.operand(0) == "remove" {
			return &Discard{Always: "the changes in that worktree"}
		}
	}
	return nil
}

// pathspec narrows d to the given paths, unless git would expand them itself.
func (r *reader) pathspec(d *Discard, specs []word) *Discard {
	if len(specs) == 0 {
		return nil
	}
	if !slices.ContainsFunc(specs, func(w word) bool { return strings.ContainsAny(w.text, ":*?[") }) {
		d.Paths, _ = r.discardedPaths(specs)
	}
	return d
}
