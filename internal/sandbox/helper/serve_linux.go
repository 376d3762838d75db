package helper

import (
	"encoding/binary"
	"errors"
	"os"
	"runtime"
	"strconv"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

const processName = "mentask-sandbox"

func init() {
	if len(os.Args) == 1 && os.Args[0] == processName {
		serve()
		syscall.Exit(0)
	}
}

type server struct {
	Config
	// network is the namespace that holds the sandbox's loopback.
	network int

	// mu is held from a fork until its reply is sent: the kernel can translate
	// a pid only while the process has not been reaped.
	mu      sync.Mutex
	reports map[int]int // by pid, where to write its wait status
	started chan struct{}
}

// serve answers requests on standard input until mentask closes it, or dies.
// The settings come the same way, so a helper that is started by hand does nothing.
func serve() {
	const socket = 0
	m, err := receive(socket)
	if err != nil {
		return
	}
	config := Config{Namespaces: m.words[0] == "true", Landlock: int(number(m.words[1])), Temp: m.words[2]}
	s := &server{Config: config, network: -1, reports: map[int]int{}, started: make(chan struct{}, 1)}
	if !s.Namespaces {
		defer os.RemoveAll(s.Temp)
	}
	if err := s.setUp(); send(socket, replyTo(err)) != nil || err != nil {
		return
	}
	go s.reap()
	for {
		m, err := receive(socket)
		if err != nil || s.answer(socket, m) != nil {
			return
		}
	}
}

func replyTo(err error) message {
	if err != nil {
		return message{words: []string{err.Error()}}
	}
	return message{words: []string{""}}
}

func (s *server) setUp() error {
	_ = os.WriteFile("/proc/self/comm", []byte(processName), 0) // only for ps
	unix.CloseOnExec(0)
	// A descriptor that mentask inherited could be a way out.
	_ = unix.CloseRange(3, ^uint(0)>>32, unix.CLOSE_RANGE_CLOEXEC) // as old as Landlock, but a container may filter it
	if s.Namespaces {
		// Anywhere else, root would mount over the machine's own /proc and /dev/pts.
		if os.Getpid() != 1 {
			return errors.New("the helper is not in namespaces of its own")
		}
		if err := setUpMounts(); err != nil {
			return err
		}
		if err := onSpareThread(func() (err error) { s.network, err = makeNetwork(); return err }); err != nil {
			return err
		}
	}
	// For a moment a thread of ours is confined just like its child, which could
	// then trace it and so reach the memory of the threads that are not.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return failed("prctl", "", err)
	}
	// A trial, so that the sandbox is never reported as working when it is not.
	return onSpareThread(func() error { return s.restrict(&Request{}) })
}

func openNamespace(kind string) (int, error) {
	fd, err := unix.Open("/proc/thread-self/ns/"+kind, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	return fd, failed("open namespace", kind, err)
}

func (s *server) answer(socket int, m message) error {
	r := decode(m.words)
	if r.op == opStart {
		return s.answerStart(socket, r, m.fds[0], m.fds[1:])
	}
	defer closeAll(m.fds...)
	switch r.op {
	case opCover:
		return send(socket, replyTo(onSpareThread(func() error { return coverIn(m.fds[0], r) })))
	case opTouched:
		var touched []string
		reply := replyTo(onSpareThread(func() (err error) { touched, err = touchedIn(m.fds[0], r); return err }))
		return send(socket, message{words: append(reply.words, touched...)})
	default:
		var fd int
		if err := onSpareThread(func() (err error) { fd, err = s.openInNetwork(r, m.fds); return err }); err != nil {
			return send(socket, replyTo(err))
		}
		defer unix.Close(fd)
		return send(socket, message{words: []string{""}, fds: []int{fd}})
	}
}

// answerStart starts a process with files as its descriptors. Its wait status will
// be written to report.
func (s *server) answerStart(socket int, r *Request, report int, files []int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var reply message
	err := onSpareThread(func() error { return s.spawn(r, files, &reply) })
	closeAll(files...)
	defer closeAll(reply.fds...)
	if err != nil {
		unix.Close(report)
		return send(socket, replyTo(err))
	}
	s.reports[reply.pid] = report
	select {
	case s.started <- struct{}{}:
	default:
	}
	reply.words = []string{"", strconv.Itoa(reply.pid)}
	if !s.Namespaces {
		reply.pid = 0 // naming another process takes a capability, and there is nothing to translate
	}
	return send(socket, reply)
}

// reap reports how each child ended, and clears away the orphans that come to
// the first process of a namespace.
func (s *server) reap() {
	for {
		var info unix.Siginfo
		if err := unix.Waitid(unix.P_ALL, 0, &info, unix.WEXITED|unix.WNOWAIT, nil); errors.Is(err, unix.ECHILD) {
			<-s.started
			continue
		}
		s.mu.Lock()
		var status unix.WaitStatus
		pid, _ := unix.Wait4(-1, &status, unix.WNOHANG, nil) // a failed fork has reaped its own child
		if report, ok := s.reports[pid]; ok {
			_, _ = unix.Write(report, binary.NativeEndian.AppendUint32(nil, uint32(status))) // nobody may be waiting
			unix.Close(report)
			delete(s.reports, pid)
		}
		s.mu.Unlock()
	}
}

// onSpareThread runs f on a thread that ends with it. That is never the main
// thread, to which init is locked.
func onSpareThread(f func() error) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		done <- f()
	}()
	return <-done
}

// failed describes err, and is nil if err is.
func failed(what, path string, err error) error {
	switch {
	case err == nil:
		return nil
	case path == "":
		return os.NewSyscallError(what, err)
	}
	return &os.PathError{Op: what, Path: path, Err: err}
}
