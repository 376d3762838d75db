package shelltool

import (
	"slices"
	"strings"
)

const askToLeave = `if you need that, call again with "unsandboxed": true, which asks the user`

// hint explains a failure that comes from how we run commands. The kernel does
// not say what it refused, so this goes by what programs print. A pipeline can
// hide a failure, so the plainest signs count after a success too.
func (c *command) hint(output string, failed bool) string {
	if !failed && c.grant.ReadOnly {
		return "" // most likely it printed a file that has those words
	}
	output = strings.ToLower(output)
	says := func(signs ...string) bool {
		return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(output, sign) })
	}
	switch {
	case says("problem with the editor"):
		return "there is no editor here: pass the text as an argument (git commit -m), or put GIT_EDITOR=true in front to accept it as it is"
	case says("/dev/tty: no such device", "/dev/tty: device not configured", "terminal prompts disabled", "a terminal is required"),
		failed && says("/dev/tty", "not a terminal", "not a tty", "eof when reading a line"):
		return "there is no terminal and no input here: use the program's non-interactive flags, or pipe the answers in"
	case c.confined == nil || !c.confined.Confined():
		return ""
	}
	if why := c.blocked(says, failed); why != "" {
		return why + "; " + askToLeave
	}
	return ""
}

func (c *command) blocked(says func(...string) bool, failed bool) string {
	const noNetwork = "the sandbox has no network, and its localhost is not the machine's"
	downloads := strings.Contains(c.line, "curl") || strings.Contains(c.line, "wget")
	switch readOnly := says("read-only file system", "erofs"); {
	case readOnly && c.grant.ReadOnly:
		return "it ran in the read-only sandbox"
	case readOnly && says(".git/"):
		return "the sandbox keeps .git read-only"
	case readOnly:
		return "the sandbox lets a command write only to the workspace (less .git and mentask's settings), $TMPDIR and build caches"
	case says("network is unreachable", "could not resolve host", "temporary failure in name resolution", "eai_again", "enetunreach"):
		return noNetwork
	case !failed:
		return ""
	case downloads, says("connection refused", "econnrefused", "couldn't connect", "failed to connect", "no such host", "enotfound",
		"name or service not known", "unknown host", "failed to establish a new connection", "no matching distribution"):
		return noNetwork
	case says("device or resource busy", "ebusy"):
		return "the sandbox lets no secret or protected path be moved or removed, nor a folder that holds one"
	case says("permission denied", "operation not permitted", "eacces", "eperm", "no new privileges"):
		return "the sandbox hides secret files such as .env and ~/.ssh, and blocks sudo and the machine's sockets"
	}
	return ""
}
