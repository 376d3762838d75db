package lsp

import (
	"errors"
	"io"

	"github.com/mentask-go/mentask/internal/sys/proc"
)

// Pipe joins a process and its standard streams into what [Options.Start] returns.
func Pipe(p *proc.Process, stdin io.WriteCloser, stdout io.ReadCloser) io.ReadWriteCloser {
	return pipe{stdin, stdout, p}
}

type pipe struct {
	io.WriteCloser
	io.ReadCloser
	process *proc.Process
}

// Close kills the server, which holds nothing that is not on disk.
func (p pipe) Close() error {
	p.process.Kill()
	return errors.Join(p.WriteCloser.Close(), p.ReadCloser.Close())
}
