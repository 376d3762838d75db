// Package files provides the core tools that read, write, list and search files.
//
// Each tool resolves its path once, states it to the gate, and then opens that
// very path. Nothing from a file reaches the model before the gate has allowed
// it: a write that is bound to fail is stated as a read, and fails when run.
package files

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/mentask-go/mentask/internal/sys/git"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/tools"
)

// Options configure the tools. Only Dirs is required.
type Options struct {
	Dirs paths.Dirs
	// Secret reports whether searches must leave out an absolute path.
	Secret func(path string) bool
	// Scrub is the one that the registry applies to results. With it the tools know
	// where the model was shown a mask, and keep the value that the mask stands for.
	Scrub func(string) string
	// AfterEdit is given a call's Session, the absolute path of the file that it
	// changed, and the earlier content. What it returns is appended to the result.
	AfterEdit func(ctx context.Context, session, path string, before []byte) string
	// Images reports whether the model of a call's Session takes images.
	Images func(session string) bool
}

// Files holds the state that the file tools share. It is safe for concurrent use.
type Files struct {
	opts Options
	seen readLog
	// tracked tells which ignored files are searched all the same.
	tracked git.Tracked
	// masked is set once a read has shown a mask in place of a secret.
	masked atomic.Bool
	// writing keeps two calls in this process from changing a file at once.
	writing sync.Mutex
}

// New returns the file tools' state. It opens nothing.
func New(opts Options) *Files {
	if opts.Secret == nil {
		opts.Secret = func(string) bool { return false }
	}
	if opts.Scrub == nil {
		opts.Scrub = func(text string) string { return text }
	}
	return &Files{opts: opts}
}

// Tools returns the six tools.
func (f *Files) Tools() []tools.Tool {
	all := []tools.Tool{
		titled(tools.New("read_file", `Read a file or image. offset (from 1) and limit count lines.`, f.readAccess, f.read),
			"Read", "read", "path"),
		titled(tools.New("list_dir", "List a folder.", f.listAccess, f.list),
			"List", "search", "path"),
		titled(tools.New("glob_find", "Find files by glob.", f.globAccess, f.glob),
			"Find", "search", "pattern", "path"),
		titled(tools.New("grep_search", "Search files by RE2 regexp; (?i) ignores case.", f.grepAccess, f.grep),
			"Search", "search", "pattern", "path"),
	}
	for i := range all {
		all[i].Parallel = true
	}
	return append(all,
		titled(changeTool[writeInput](f, "write_file", "Create a file, or replace one read in full."),
			"Write", "edit", "path"),
		titled(changeTool[editInput](f, "edit_file", "Replace old_string: unique, unless replace_all."),
			"Edit", "edit", "path"),
	)
}

func titled(t tools.Tool, title, kind string, subject ...string) tools.Tool {
	t.Title, t.Kind, t.Subject = title, kind, subject
	return t
}

// Forget drops the record of what a conversation has read, for when those reads
// leave its context.
func (f *Files) Forget(session string) { f.seen.forget(session) }
