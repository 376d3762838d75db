// Package shell reads a command line without running it, and says what each of
// its parts would do. It decides nothing: the gate does.
//
// It sees only what the line says. What a script or an unknown program does
// inside is beyond it, and is the sandbox's to confine.
package shell

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/mentask-go/mentask/internal/limits"
)

// Kind says how much a part may do.
type Kind int

const (
	// Runs is a part that may do anything.
	Runs Kind = iota
	// Reads is a part that changes nothing but the paths that it marks as
	// written, which only a redirection does.
	Reads
	// Wraps is a part such as "timeout 5 …", whose inner command is a part of its own.
	Wraps
)

// Part is one simple command, or one redirection.
type Part struct {
	// Text is the command in a canonical form, which allow rules are matched
	// against. It is empty for a redirection.
	Text string
	// Spellings are all the ways to write the command, for rules that forbid:
	// "/usr/bin/git -C x push" is also "git push".
	Spellings []string
	// Beginnings are set if some word is known only at run time. Each is a
	// spelling up to that word.
	Beginnings []string
	// Family is the beginning that commands of the same purpose share, such as
	// "go test". It is empty where one use says nothing about the next.
	Family string

	Kind  Kind
	Paths []Path
	// Outside says why the part cannot work in the sandbox.
	Outside string
	// Network is set if the part is known to use the network, and Hosts are
	// those that its words name.
	Network bool
	Hosts   []string
	// Proxied is set if it works through the sandbox's proxy, with no direct connection.
	Proxied bool
	// Discards is set if the part can destroy uncommitted work.
	Discards *Discard
	// Overwrites lists the written paths whose earlier content is replaced whole.
	Overwrites []string
	// Links are the symbolic links that the part may make.
	Links []Link
	// Git is set for a git command, which obeys the repository's settings.
	Git bool
	// GitWrite is set for a git command that works in the sandbox if .git is writable.
	GitWrite *GitWrite
	// Content is set for a git command that can show the content of files.
	Content *GitContent
	// runsHooks is set for a git command that lets hooks look at a change.
	runsHooks bool
}

// Use is what a part does with a path.
type Use int

const (
	// Named is an argument of an unknown program. It may be no path at all.
	Named Use = iota
	// Listed is a path whose name and metadata are read, and not its content.
	Listed
	// Opened is a file that is read.
	Opened
	// Searched is a file or folder that is read with all below it.
	Searched
	// Written is a file that is made or changed.
	Written
	// Removed is a name that is deleted or moved, with all below it.
	Removed
	// Executed is a program or a script.
	Executed
)

// Path is a path that a part names. It is absolute but not cleaned, since
// "link/.." cannot be shortened without a look at the disk.
type Path struct {
	Name string
	Use  Use
}

// Link is a symbolic link. Name is absolute, and Target is as written.
type Link struct{ Name, Target string }

// Discard says which uncommitted work a part would destroy, if there is any.
type Discard struct {
	// Dir is where the part runs. With no Paths, its whole repository is at stake.
	Dir   string
	Paths []string
	// Name, if set, is a pattern that a file's name must match.
	Name string
	// Changed is about tracked files, Untracked about new ones.
	Changed, Untracked bool
	// Always names what is lost whatever the state of the files, such as a stash.
	Always string
}

// Read takes apart a line that starts in the absolute folder dir. With an
// error, it returns the parts that it got to.
func Read(line, dir, home string) (parts []Part, err error) {
	// The line comes from a model. One that trips the parser is unreadable, and
	// must not end the agent.
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("the reader failed on it: %v", p)
		}
	}()
	return read(line, dir, home)
}

// Independent reports whether a line can run beside its neighbours: it is known
// only to read, and is not a mere pause, which is there to hold the next one back.
func Independent(line, dir string) bool {
	parts, err := Read(line, dir, dir)
	pause := true
	for _, p := range parts {
		if p.Kind == Runs || slices.ContainsFunc(p.Paths, func(path Path) bool { return path.Use == Written && path.Name != "/dev/null" }) {
			return false
		}
		pause = pause && strings.HasPrefix(p.Text, "sleep ")
	}
	return err == nil && !pause
}

func read(line, dir, home string) ([]Part, error) {
	r := reader{dir: dir, home: home, budget: limits.CommandExpansion}
	r.script(line)
	return r.parts, r.err
}

func (r *reader) script(line string) {
	if r.parsed += len(line); len(line) > limits.CommandBytes || r.parsed > 4*limits.CommandBytes {
		r.fail(fmt.Errorf("it is longer than %d kB", (limits.CommandBytes+1)>>10))
		return
	}
	// The parser drops these, where the shell takes them as part of a word.
	if strings.ContainsAny(line, "\x00\r") {
		r.fail(errors.New("it holds a NUL or a carriage return"))
	}
	outer := r.source
	r.source = line
	defer func() { r.source = outer }()
	// A shell runs the statements that come before a syntax error.
	var stmts []*syntax.Stmt
	for stmt, err := range syntax.NewParser().StmtsSeq(strings.NewReader(line)) {
		if err != nil {
			r.fail(err)
			continue
		}
		stmts = append(stmts, stmt)
	}
	r.stmts(stmts)
}

// Scripts lists the files that a line runs as programs or scripts.
func Scripts(line, dir, home string) []string {
	parts, _ := Read(line, dir, home) // what was understood is all that can be listed
	var all []string
	for _, part := range parts {
		for _, path := range part.Paths {
			if name := filepath.Clean(path.Name); path.Use == Executed && !slices.Contains(all, name) {
				all = append(all, name)
			}
		}
	}
	return all
}

// Join makes a command line of words, quoting those that need it.
func Join(words []string) string {
	quoted := make([]string, len(words))
	for i, w := range words {
		quoted[i] = quote(w, " \t\n'\"\\$`;&|<>()#*?[{~")
	}
	return strings.Join(quoted, " ")
}

func quote(text, specials string) string {
	if text != "" && !strings.ContainsAny(text, specials) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
