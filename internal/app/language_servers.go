package app

import (
	"context"
	"io"
	"os"
	"os/exec"
	"slices"

	"github.com/mentask-go/mentask/internal/builtin/lsp"
	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/sandbox"
	"github.com/mentask-go/mentask/internal/sys/proc"
	"github.com/mentask-go/mentask/trust"
)

func (w *Workspace) languageServers() ([]config.LanguageServer, bool) {
	servers := slices.Clone(w.config().LanguageServers)
	return slices.DeleteFunc(servers, func(s config.LanguageServer) bool { return s.Verify() != nil }), w.trust.Trusted()
}

// startLanguageServer confines a server like a command, since an edit to a
// project file can make it run code. Sessions share it, so it runs unconfined
// only if all of them are in full mode, and cannot write if any is in readonly mode.
func (w *Workspace) startLanguageServer(path string, args []string) (io.ReadWriteCloser, error) {
	if !slices.ContainsFunc(w.sessions.list(), func(s *Session) bool { return s.Mode() != trust.Full }) {
		cmd := &exec.Cmd{Path: path, Args: args, Dir: w.dirs.Workspace, Env: w.ChildEnv()}
		p, stdin, stdout, err := proc.StartPiped(cmd)
		return lsp.Pipe(p, stdin, stdout), err
	}
	readOnly := slices.ContainsFunc(w.sessions.list(), func(s *Session) bool { return s.Mode() == trust.ReadOnly })
	theirIn, stdin, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirIn.Close()
	stdout, theirOut, err := os.Pipe()
	if err != nil {
		stdin.Close()
		return nil, err
	}
	defer theirOut.Close()
	spec := sandbox.Spec{Path: path, Args: args, Env: w.ChildEnv(), Files: []*os.File{theirIn, theirOut, nil}}
	spec.WithoutOutput = true // it serves every principal, and may run the project's code
	p, err := w.sandbox.Start(spec, sandbox.Command(readOnly))
	if err != nil {
		stdin.Close()
		stdout.Close()
		return nil, err
	}
	p.Detach()
	return lsp.Pipe(p.Process, stdin, stdout), nil
}

// afterEdit has the language server check an edit. A late answer goes to the
// conversation, also when its delegate made the edit.
func (w *Workspace) afterEdit(ctx context.Context, callerID, path string, before []byte) string {
	from, err := w.sessions.find(callerID)
	if err != nil {
		return ""
	}
	return w.lsp.AfterEdit(ctx, from.session.ID(), path, before)
}
