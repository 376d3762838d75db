package shell

import (
	"slices"
	"strings"
)

// GitWrite describes a git command that changes .git, but normally not its settings or
// hooks. It can run in a sandbox where the rest of .git is writable.
type GitWrite struct {
	// Dir is where it runs.
	Dir string
	// Everyday is set if it only stages, commits or starts a branch where HEAD is.
	Everyday bool
	// Fetches is set if it contacts a remote, and OnlyFetches if it can change no
	// local branch or file, only the remote-tracking refs and tags.
	Fetches, OnlyFetches bool
	// Commits is set if it may make a commit, and so sign one.
	Commits bool
	// Checkout is set if it may change files anywhere in the repository.
	Checkout bool
}

// EverydayGit are the patterns that cover the commands marked Everyday.
func EverydayGit() []string {
	return []string{"git add *", "git commit *", "git branch *", "git switch -c *", "git checkout -b *"}
}

func (r *reader) gitWrite(p *Part, global options, verb string, args []word) *GitWrite {
	if r.lost || !global.only("-C -c -P --no-pager --literal-pathspecs") || !slices.Contains([]string{
		"add", "am", "branch", "checkout", "cherry-pick", "commit", "fetch", "merge", "mv", "pull", "rebase", "reset", "restore",
		"revert", "rm", "stash", "switch", "tag",
	}, verb) {
		return nil
	}
	w := &GitWrite{Dir: r.dir, Fetches: verb == "fetch" || verb == "pull"}
	w.Commits = slices.Contains([]string{"am", "cherry-pick", "commit", "merge", "pull", "rebase", "revert"}, verb)
	o := scan(args, "")
	switch verb {
	case "add", "commit":
		w.Everyday = true
	case "branch":
		w.Everyday = o.only("-q --quiet") && len(o.operands) == 1
	case "switch":
		w.Everyday = o.has("-c --create") && o.only("-c --create -q --quiet") && len(o.operands) == 1
	case "checkout":
		w.Everyday = o.has("-b") && o.only("-b -q --quiet") && len(o.operands) == 1
	case "fetch":
		isRefspec := func(w word) bool { return !w.known || strings.Contains(w.text, ":") }
		w.OnlyFetches = strings.HasPrefix(p.Text+" ", "git fetch ") && !slices.ContainsFunc(from(o.operands, 1), isRefspec) &&
			o.only("-q -v -p -t --quiet --verbose --prune --all --tags --no-tags --depth --unshallow --dry-run")
	}
	w.Checkout = !w.Everyday && !slices.Contains([]string{"branch", "fetch", "mv", "rm", "tag"}, verb)
	return w
}
