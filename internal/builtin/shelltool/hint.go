package shelltool

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sandbox"
)

const unsandboxedAdvice = `if you need that, call again with "unsandboxed": true, which asks the user`

// hints returns notes that explain failures which the sandbox, or the lack of a
// terminal, has caused. The kernel reports only the use of hidden paths, so the rest
// is told from what programs print. A pipeline can hide a failure, so the clearest
// signs count after exit code 0 too. If the command was blocked on a path, the user
// is asked to open it.
func (c *command) hints(ctx context.Context, output string, failed bool) (notes []string) {
	var touched []string
	isConfined := c.confined != nil && c.confined.Confined()
	if isConfined {
		notes, touched = c.hiddenPathNotes(failed)
	}
	if !failed && c.grant.ReadOnly {
		return notes // most likely it printed a file that has those words
	}
	lower := strings.ToLower(output)
	says := func(signs ...string) bool { return containsAny(lower, signs...) }
	switch {
	case says("problem with the editor"):
		return append(notes, "there is no editor here: pass the text as an argument (git commit -m), or put GIT_EDITOR=true in front to accept it as it is")
	case says("/dev/tty: no such device", "/dev/tty: device not configured", "terminal prompts disabled", "a terminal is required"),
		failed && says("/dev/tty", "not a terminal", "not a tty", "eof when reading a line"):
		return append(notes, "there is no terminal and no input here: use the program's non-interactive flags, or pipe the answers in")
	case !isConfined:
		return nil
	case says("cannot rehash"):
		return append(notes, "the install itself worked; the sandbox only kept the version manager from updating its shims. Use a virtual environment")
	}
	if r, ok := c.ruleToOffer(output, failed, touched); ok && !c.grant.ReadOnly {
		return append(notes, c.askToOpen(ctx, r))
	}
	notes = append(notes, c.portHint(output, says, failed), c.tempHint(output, says))
	if why := c.whyBlocked(says, failed); why != "" && c.opened.ScratchCaches {
		notes = append(notes, why+"; while planning, a command can write only to $TMPDIR and cannot leave the sandbox")
	} else if why != "" {
		notes = append(notes, why+"; "+unsandboxedAdvice)
	}
	return notes
}

// whyBlocked names the limit of the sandbox that the output points to, or returns
// "". Says reports whether the output holds any of some texts.
func (c *command) whyBlocked(says func(...string) bool, failed bool) string {
	switch readOnly := says(readOnlySigns...); {
	case readOnly && c.grant.ReadOnly:
		return "it ran in the read-only sandbox"
	case c.grant.Git && (readOnly && says(".git/") || says("could not write config", "could not set '")):
		return "the sandbox keeps git's settings and hooks read-only"
	case readOnly && says(".git/"):
		return "the sandbox keeps .git read-only, except for git commands that stand in the line itself"
	case readOnly:
		return "the sandbox lets a command write only to the workspace (less .git and mentask's settings), $TMPDIR, build caches and what write(…) rules open"
	case says("network is unreachable", "could not resolve host", "temporary failure in name resolution", "eai_again", "enetunreach"):
		if c.asker == nil {
			return "it ran with no network"
		}
		return "the sandbox's only way out is the proxy in $HTTPS_PROXY, and this program did not use it"
	case says("device or resource busy", "ebusy") && (failed || c.grant.Git):
		return "the sandbox lets no secret or protected path be moved or removed, nor a folder that holds one"
	case !failed:
		return ""
	case says("e401", "eneedauth", "could not read username", "gpg failed to sign"):
		return "the sandbox hides the user's logins and keys, such as the tokens in ~/.npmrc"
	case says("permission denied", "operation not permitted", "eacces", "eperm", "no new privileges"):
		return "the sandbox hides secret files such as .env and ~/.ssh, and blocks sudo and the machine's sockets"
	}
	return ""
}

var portPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:localhost|127\.0\.0\.1|::1\]?|0\.0\.0\.0|port)['",:= ]+(\d{2,5})\b`)
})

// portHint blames the sandbox only where the machine does have a server on the
// port. Otherwise a job that has ended is the likelier cause.
func (c *command) portHint(output string, says func(...string) bool, failed bool) string {
	inUse := says("address already in use", "eaddrinuse")
	refused := says("connection refused", "econnrefused", "couldn't connect", "could not connect", "failed to connect") ||
		failed && containsAny(c.line, "curl ", "wget ")
	if !inUse && !refused {
		return ""
	}
	for _, m := range portPattern().FindAllStringSubmatch(c.line+"\n"+output, limits.NamedPaths) {
		port, _ := strconv.Atoi(m[1]) // only digits
		switch forwarded := slices.Contains(c.rights.Ports(), port); {
		case inUse && forwarded:
			return fmt.Sprintf("a net(…) rule leads port %d to the machine's own, so no server in the sandbox can take it", port)
		case !inUse && !forwarded && sandbox.MachineListens(port) && !c.shell.jobs.listensOn(port):
			return fmt.Sprintf(`the sandbox's localhost is not the machine's, where port %d is; the user can open it by adding "net(127.0.0.1:%[1]d)" to allow under [permissions], or %s`, port, unsandboxedAdvice)
		}
	}
	for _, j := range slices.Backward(c.shell.jobs.of(c.caller)) {
		if !inUse && j.command != c && j.hasEnded() {
			return fmt.Sprintf("job %d has ended with %v; if that was the server, read its output", j.id, j.Wait())
		}
	}
	return ""
}

// tempHint explains the sandbox's private /tmp, when the command missed a file in
// the machine's, or wrote one that nothing else will see.
func (c *command) tempHint(output string, says func(...string) bool) string {
	dirs := c.shell.opts.Dirs
	inTemp := func(path string) bool {
		return strings.HasPrefix(path, "/tmp/") && !strings.HasPrefix(path, dirs.Workspace)
	}
	if says("no such file", "enoent") {
		for line := range strings.Lines(output) {
			for _, path := range pathsIn(line, dirs) {
				if inTemp(path) && containsAny(strings.ToLower(line), "no such file", "enoent") && exists(path) && !strings.Contains(c.line, path) {
					return "the sandbox has a /tmp of its own, and sees " + path + " only if the command line names it"
				}
			}
		}
	}
	for _, path := range pathsIn(strings.ReplaceAll(c.line, ">", "> "), dirs) {
		if top := strings.SplitAfterN(path, "/", 4); inTemp(path) && !exists(strings.Join(top[:3], "")) && !c.grant.ReadOnly {
			return path + " is in the sandbox's own /tmp: commands see it, the user and other tools do not"
		}
	}
	return ""
}
