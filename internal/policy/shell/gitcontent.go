package shell

import (
	"path"
	"slices"
	"strings"
)

// GitContent describes a git command that can show the content of files that its
// arguments do not name. Git reads that content from its object store, so hiding the
// file in the sandbox has no effect.
type GitContent struct {
	// Dir is where the command runs, and Pathspecs are the words that narrow it.
	Dir       string
	Pathspecs []string
	// Diffs is set for output that leaves out files with the attribute -diff, and
	// Raw for output that leaves out nothing.
	Diffs, Raw bool
	// Files are the paths in words such as HEAD:a.txt, from the top of the repository.
	Files []string
	// Hashes are the words that could be the hash, or the start of the hash, of a blob.
	Hashes []string
}

// HidesInDiffs reports whether a line shows diffs, and can be run with git attributes
// that leave secret files out of them. A line that runs git hooks cannot: a hook that
// checks a commit for secrets would no longer see them.
func HidesInDiffs(parts []Part) bool {
	return slices.ContainsFunc(parts, func(p Part) bool { return p.Content != nil && p.Content.Diffs }) &&
		!slices.ContainsFunc(parts, func(p Part) bool { return p.runsHooks })
}

func runsGitHooks(verb string) bool {
	return slices.Contains([]string{"commit", "push", "pull", "merge", "am", "rebase", "cherry-pick", "revert"}, verb)
}

// gitContent returns nil for a command that shows no file's content.
func (r *reader) gitContent(p *Part, global options, verb string, args []word) *GitContent {
	const (
		patch   = "-p -u -U -W -c --patch --unified --function-context --cc --dd --word-diff --color-words --patch-with-stat --patch-with-raw --binary --check --remerge-diff --diff-merges"
		summary = "-s --no-patch --stat --numstat --shortstat --name-only --name-status --quiet --raw --summary"
	)
	o := scan(args, "meSGLUn --message --grep --author --format")
	c := &GitContent{Dir: r.dir}
	switch verb {
	case "diff", "show", "range-diff":
		c.Diffs = o.has(patch) || !o.has(summary)
	case "log", "whatchanged", "reflog", "diff-tree", "diff-index", "diff-files", "stash":
		c.Diffs = o.has(patch) || o.unsure && verb != "stash"
	case "grep":
		c.Diffs = true
	case "status", "commit", "add", "checkout", "reset", "restore":
		c.Diffs = o.has("-p --patch --interactive") || o.has("-v --verbose") && (verb == "status" || o.has("--dry-run"))
	case "cat-file":
		c.Raw = o.unsure || o.has("--batch --batch-command")
	case "blame", "annotate":
		for _, w := range o.operands {
			c.addFile(r.dir, "./"+w.text)
		}
	case "archive", "checkout-index", "unpack-file", "fast-export", "format-patch":
		c.Raw = true
	default:
		return nil
	}
	setsAttributes := func(w word) bool {
		setting := strings.ToLower(w.text)
		return !w.known || strings.HasPrefix(setting, "core.attributes") || strings.HasPrefix(setting, "attr.") || strings.HasPrefix(setting, "include")
	}
	if c.Diffs && (o.has("--text --binary") || o.has("-a") && verb != "commit" || global.has("--attr-source") ||
		slices.ContainsFunc(global.values("-c --config-env"), setsAttributes)) {
		c.Raw = true
	}
	for _, w := range o.values("-L") {
		if i := strings.LastIndexByte(w.text, ':'); i >= 0 {
			c.addFile(r.dir, "./"+w.text[i+1:])
		}
	}
	if verb == "show" || verb == "diff" || verb == "cat-file" || verb == "grep" {
		c.addObjects(r.dir, o.operands)
	}
	c.Raw = c.Raw || r.showsUnknownFile(verb, o)
	if o.has("--no-index") {
		for _, w := range o.operands {
			r.addPath(p, w, Searched)
		}
	}
	if i := slices.IndexFunc(args, func(w word) bool { return w.text == "--" }); i >= 0 && !o.unsure {
		for _, w := range args[i+1:] {
			if !w.known {
				c.Pathspecs = nil
				break
			}
			c.Pathspecs = append(c.Pathspecs, w.text)
		}
	}
	return c
}

// showsUnknownFile reports whether a command may take a file from git's store by a
// name that is known only at run time, as in HEAD:$f. No attribute hides such a file.
func (r *reader) showsUnknownFile(verb string, o options) bool {
	unknown := func(w word) bool { return !w.known }
	unknownPath := func(w word) bool {
		return !w.known && strings.Contains(w.text, ":") || r.lost && strings.Contains(w.text, ":.")
	}
	switch verb {
	case "show", "cat-file":
		return slices.ContainsFunc(o.operands, unknown) || slices.ContainsFunc(o.operands, unknownPath)
	case "blame", "annotate":
		return r.lost || slices.ContainsFunc(o.operands, unknown)
	case "diff", "grep":
		return slices.ContainsFunc(o.operands, unknownPath)
	case "log":
		return slices.ContainsFunc(o.values("-L"), unknown) || slices.ContainsFunc(o.operands, func(w word) bool { return strings.HasPrefix(w.text, "-L") })
	}
	return false
}

func (c *GitContent) addObjects(dir string, operands []word) {
	const shortestHash = 4
	for _, w := range operands {
		_, file, named := strings.Cut(w.text, ":")
		switch {
		case named:
			if stage, after, ok := strings.Cut(file, ":"); ok && w.text[0] == ':' && len(stage) == 1 {
				file = after // as in :2:a.txt
			}
			c.addFile(dir, file)
		case len(w.text) >= shortestHash && strings.Trim(strings.ToLower(w.text), "0123456789abcdef") == "":
			c.Hashes = append(c.Hashes, strings.ToLower(w.text))
		}
	}
}

// addFile makes a path absolute if git takes it from the current folder.
func (c *GitContent) addFile(dir, file string) {
	if strings.HasPrefix(file, "./") || strings.HasPrefix(file, "../") {
		file = path.Join(dir, file)
	}
	c.Files = append(c.Files, file)
}
