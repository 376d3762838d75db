package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/mentask-go/mentask/internal/sandbox/helper"
	"github.com/mentask-go/mentask/internal/sys/proc"
)

type platform struct {
	// Tests set these to stand in for a lesser kernel.
	withoutNamespaces bool
	landlockAtMost    int

	mu   sync.Mutex
	conn *helper.Conn
	// limitation says why there are no namespaces, or with no conn, no sandbox at all.
	limitation error
	closed     bool
	network    *network

	finder   pathFinder
	gitIndex gitIndex
}

var errClosed = errors.New("the sandbox is closed")

// connect returns the helper, which it starts if need be. It is nil where the
// kernel can enforce nothing.
func (s *Sandbox) connect() (conn *helper.Conn, limitation error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, errClosed
	}
	if s.conn == nil && s.limitation == nil {
		s.conn, s.limitation = s.launch()
	}
	return s.conn, s.limitation
}

func (s *Sandbox) launch() (conn *helper.Conn, limitation error) {
	config := helper.Config{Namespaces: true, Landlock: helper.LandlockVersion(), Temp: Temp}
	if s.landlockAtMost != 0 {
		config.Landlock = min(config.Landlock, s.landlockAtMost)
	}
	if config.Landlock <= 0 {
		return nil, errors.New("this kernel has no Landlock")
	}
	limitation = errors.New("user namespaces are off")
	if !s.withoutNamespaces {
		conn, err := helper.Launch(config)
		if err == nil {
			return conn, nil
		}
		limitation = fmt.Errorf("%w (%w)", limitation, err)
	}
	var err error
	config.Namespaces = false
	if config.Temp, err = os.MkdirTemp("", "mentask-"); err != nil {
		return nil, fmt.Errorf("%w, and there is no temp folder: %w", limitation, err)
	}
	if conn, err = helper.Launch(config); err != nil {
		os.Remove(config.Temp)
		return nil, fmt.Errorf("the sandbox did not start: %w", err)
	}
	return conn, limitation
}

// disconnect lets the next start replace a helper that has died.
func (s *Sandbox) disconnect(conn *helper.Conn) {
	conn.Close()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.conn == conn {
		s.conn, s.limitation = nil, nil
	}
}

func (s *Sandbox) status() Status {
	conn, limitation := s.connect()
	switch {
	case conn == nil:
		return Status{
			Summary: fmt.Sprintf("nothing is enforced: %v", limitation),
			Remedy:  "use Linux 5.13 or later with landlock in its lsm= list; until then commands and plugins ask first",
		}
	case !conn.Namespaces:
		return Status{
			Summary: fmt.Sprintf("Landlock %d and seccomp only, so whatever can write asks first: %v", conn.Landlock, limitation),
			Remedy:  `allow unprivileged user namespaces; where AppArmor restricts them, as on Ubuntu, save this as /etc/apparmor.d/mentask and run "sudo systemctl reload apparmor"`,
			Profile: appArmorProfile(),
		}
	}
	if err := s.enforcementGap(s.normalize(Command(false))); err != nil {
		return Status{Summary: err.Error(), Remedy: "start mentask in the folder of one project"}
	}
	summary := fmt.Sprintf("namespaces, Landlock %d and seccomp", conn.Landlock)
	if conn.Landlock < helper.LandlockSockets {
		summary += "; this kernel cannot tell Unix sockets apart, so all are blocked"
	}
	return Status{Complete: true, Summary: summary}
}

func (s *Sandbox) enforcementGap(p Policy) error {
	conn, limitation := s.connect()
	switch {
	case conn == nil:
		return fmt.Errorf("there is no sandbox: %w", limitation)
	case !conn.Namespaces && p.writes():
		return errors.New("user namespaces are off, so the sandbox cannot guard protected and secret paths from what can write")
	case !conn.Namespaces && p.Proxied && !p.Net:
		return errors.New("user namespaces are off, so the sandbox cannot open single hosts")
	case !conn.Namespaces && conn.Landlock < helper.LandlockTruncate:
		return errors.New("user namespaces are off, and this kernel's Landlock cannot stop a file from being emptied")
	case s.readsWorkspace(p):
		return s.finder.workspace(s.opts).incomplete()
	}
	return nil
}

// writes reports whether the process can write outside its temp folder. A plugin with
// Exec can, to the build caches.
func (p Policy) writes() bool { return p.Write || p.Exec && !p.command }

func (s *Sandbox) start(spec Spec, p Policy) (*Process, error) {
	conn, limitation := s.connect()
	if errors.Is(limitation, errClosed) {
		return nil, limitation
	}
	if conn == nil {
		return startUnconfined(spec, p)
	}
	process, err := s.startWith(conn, spec, p)
	if !errors.Is(err, helper.ErrGone) {
		return process, err
	}
	s.disconnect(conn)
	// The gate may have relied on the old helper, so a lesser one will not do.
	if next, _ := s.connect(); next != nil && next.Namespaces == conn.Namespaces {
		return s.startWith(next, spec, p)
	}
	return nil, err
}

func (s *Sandbox) startWith(conn *helper.Conn, spec Spec, p Policy) (*Process, error) {
	if !conn.Namespaces {
		if p.Discard {
			return nil, ErrCannotDiscard
		}
		if err := proc.Watch(); err != nil {
			return nil, err
		}
	}
	r := s.request(spec, p, conn.Config)
	g := &pathGuard{sandbox: s, conn: conn, policy: p, opened: spec.Opened, writable: r.Write, done: make(chan struct{})}
	g.begin(r)
	// A plugin's children end with its PID namespace, and its environment stays clean.
	var mark proc.Mark
	if p.command || p.Exec && !conn.Namespaces {
		mark = proc.NewMark()
		r.Env = append(r.Env, string(mark))
	}
	running, ended := context.WithCancel(context.Background())
	g.running = running
	network, err := s.setUpNetwork(running, conn, spec, p, r)
	if err == nil {
		g.child, err = conn.Start(r, spec.Files, network)
	}
	if err != nil {
		ended()
		return nil, err
	}
	process := proc.Adopt(g.child.Pid, mark, func() proc.Exit { return proc.ExitOf(g.child.Wait()) })
	g.gone = process.Gone()
	if !p.command {
		g.follow()
	}
	go func() {
		<-process.Gone()
		ended()
		g.end()
	}()
	started := &Process{Process: process, guard: g}
	if r.Flags&helper.OwnTemp != 0 {
		started.ownTemp = conn.Temp
	}
	return started, nil
}

func (s *Sandbox) repositories() []string { return s.finder.workspace(s.opts).repositories() }

func (s *Sandbox) hides(o Opened) []string {
	return sortedPaths(s.findRestrictions(o, s.normalize(Command(true)), nil).hidden)
}

func (s *Sandbox) close() {
	s.mu.Lock()
	conn := s.conn
	s.conn, s.closed = nil, true
	s.network.close()
	s.mu.Unlock()
	var wg sync.WaitGroup
	// Side by side, because the kernel takes some milliseconds over each.
	wg.Go(s.finder.close)
	if conn != nil {
		conn.Close()
	}
	wg.Wait()
}
