package sandbox

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"github.com/mentask-go/mentask/internal/sandbox/helper"
)

// arrived reports whether a datagram came before the one that we send now.
func (f *fixture) arrived(l net.PacketConn) bool {
	conn, err := net.Dial(l.LocalAddr().Network(), l.LocalAddr().String())
	f.must(err)
	defer conn.Close()
	_, err = conn.Write([]byte("ours"))
	f.must(err)
	for buf, other := make([]byte, 16), false; ; other = true {
		n, _, err := l.ReadFrom(buf)
		f.must(err)
		if string(buf[:n]) == "ours" {
			return other
		}
	}
}

func TestSocketsAreNoWayOut(t *testing.T) {
	on(t, allKernels, func(f *fixture) {
		f.Chdir(f.Workspace) // the whole path can be too long for a socket
		abstract := fmt.Sprintf("@mentask-test-%d", os.Getpid())
		var streams []string
		for _, at := range [][2]string{{"tcp", "127.0.0.1:0"}, {"unix", "in.sock"}, {"unix", "../outside/s"}, {"unix", abstract}} {
			l, err := net.Listen(at[0], at[1])
			f.must(err)
			defer l.Close()
			streams = append(streams, "send "+at[0]+" "+l.Addr().String())
		}
		var packets []net.PacketConn
		for _, at := range [][2]string{{"udp", "127.0.0.1:0"}, {"unixgram", "../outside/d"}, {"unixgram", abstract + "d"}} {
			l, err := net.ListenPacket(at[0], at[1])
			f.must(err)
			defer l.Close()
			packets = append(packets, l)
		}

		for _, policy := range []Policy{{}, {Write: true, Exec: true}, Command(true), Command(false), {Net: true}, {Net: true, Write: true, Exec: true}} {
			p := f.probe(policy)
			if _, ok := p.ask(streams[0]); ok != policy.Net {
				f.Errorf("%+v: reached the TCP listener: %v", policy, ok)
			}
			p.cannot(streams[1:]...)
			for i, l := range packets {
				to := " " + l.LocalAddr().Network() + " " + l.LocalAddr().String()
				p.ask("send" + to)
				p.ask("pairsend" + to)
				if got := f.arrived(l); got != (policy.Net && i == 0) {
					f.Errorf("%+v: reached%s: %v", policy, to, got)
				}
			}
		}
	})
}

func TestCommandsShareALoopback(t *testing.T) {
	withNamespaces(t, func(f *fixture) {
		server, client := f.probe(Command(false)), f.probe(Command(false))
		client.can("send tcp " + server.can("listen tcp 127.0.0.1:0"))
		if f.conn.Landlock >= helper.LandlockSockets {
			server.can("listen unix own.sock", "send unix own.sock")
			client.can("send unix " + server.can("listen unix "+helper.PrivateTemp+"/s"))
		}
	})
}

func TestOtherProcessesAreOutOfReach(t *testing.T) {
	on(t, allKernels, func(f *fixture) {
		other := exec.Command("sleep", "600")
		f.must(other.Start())
		defer other.Wait()         //nolint:errcheck // killed
		defer other.Process.Kill() //nolint:errcheck // it is our child
		master, terminal, err := pty.Open()
		f.must(err)
		defer master.Close()
		defer terminal.Close()
		for _, policy := range []Policy{{Read: true}, Command(false)} {
			p := f.probe(policy)
			p.cannot(fmt.Sprint("signal ", other.Process.Pid), fmt.Sprintf("read /proc/%d/environ", other.Process.Pid), "write "+terminal.Name())
			if caps := p.can("caps"); caps != "0 0" {
				f.Errorf("%+v has capabilities %s", policy, caps)
			}
		}
	})
}

func TestNoDescriptorLeaksIn(t *testing.T) {
	// As from a parent that left one open.
	inherited, err := syscall.Open(t.TempDir(), syscall.O_RDONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer syscall.Close(inherited)
	on(t, allKernels, func(f *fixture) {
		if out, _ := f.sh(Command(true), "exec ls /proc/self/fd"); out != "0\n1\n2\n3\n" { // 3 is the listing's own
			f.Errorf("descriptors: %q", out)
		}
	})
}

func TestMemoryLimit(t *testing.T) {
	on(t, allKernels, func(f *fixture) {
		f.probeWith(Policy{}, 1<<40).can("allocate")
		p := f.probeWith(Policy{}, 512<<20)
		fmt.Fprintln(p.in, "allocate")
		if line, _ := p.out.ReadString('\n'); strings.HasPrefix(line, "ok") || p.process.Wait().Code == 0 {
			f.Errorf("it got a gigabyte: %q", line)
		}
	})
}

// outlived waits until nothing holds the probe's output open any more.
func (p *probe) outlived() {
	if _, err := io.ReadAll(p.out); err != nil {
		p.Error(err)
	}
}

func TestEvenADaemonEnds(t *testing.T) {
	withNamespaces(t, func(f *fixture) {
		plugin, command := f.probe(Policy{Exec: true}), f.probe(Command(false))
		plugin.can("daemon")
		command.can("daemon")
		plugin.process.Kill()
		plugin.outlived()
		f.Close()
		command.outlived()
		if _, err := f.Start(Spec{Path: "/bin/true"}, Policy{}); !errors.Is(err, errClosed) {
			f.Errorf("Start after Close = %v", err)
		}
	})
}

func TestExitIsReported(t *testing.T) {
	on(t, allKernels, func(f *fixture) {
		if _, code := f.sh(Command(true), "exit 7"); code != 7 {
			f.Errorf("code = %d", code)
		}
		p := f.probe(Command(true))
		f.must(syscall.Kill(p.process.Pid(), syscall.SIGKILL))
		if exit := p.process.Wait(); exit.Signal != syscall.SIGKILL {
			f.Errorf("exit = %v", exit)
		}
		for _, spec := range []Spec{{Path: "/no/such/program"}, {Path: "/bin/true", Args: []string{"a\x00b"}}} {
			if _, err := f.Start(spec, Command(true)); err == nil {
				f.Errorf("%q started", spec.Path)
			}
		}
		if out, _ := f.sh(Command(true), "echo "+strings.Repeat("x", 120_000)+" | wc -c"); strings.TrimSpace(out) != "120001" {
			f.Errorf("a long command gave %.100q", out)
		}
	})
}

func TestDeadHelperIsReplaced(t *testing.T) {
	on(t, allKernels, func(f *fixture) {
		f.conn.Close()
		if out, code := f.sh(Command(true), "touch b.txt 2>/dev/null || echo confined"); out != "confined\n" {
			f.Errorf("exit %d, %q", code, out)
		}
	})
}

func TestGapsAreReported(t *testing.T) {
	f := newFixture(t, whole)
	if status := f.Status(); !status.Complete || f.Enforces(Command(false)) != nil {
		t.Errorf("with all means: %+v", status)
	}
	f = newFixture(t, noUserns)
	for _, policy := range []Policy{Command(false), {Write: true}, {Exec: true}} {
		if f.Enforces(policy) == nil {
			t.Errorf("without namespaces, %+v is said to be enforced", policy)
		}
	}
	if status := f.Status(); status.Complete || status.Remedy == "" {
		t.Errorf("without namespaces: %+v", status)
	}
	temp := f.conn.Temp
	f.Close()
	if _, err := os.Stat(temp); err == nil {
		t.Errorf("%s is left", temp)
	}

	f.Sandbox = New(f.opts)
	f.landlockAtMost = -1
	if f.Enforces(Policy{}) == nil || f.Status().Complete || f.probe(Policy{}).process.Confined() {
		t.Error("without Landlock, something is said to be enforced")
	}
}

func BenchmarkCommand(b *testing.B) {
	for _, kind := range []string{"unconfined", "read-only", "workspace", "subfolder"} {
		b.Run(kind, func(b *testing.B) {
			f := newFixture(b, whole)
			f.put(".git/config", ".env", "api/.env", ".mentask/config.toml", "../home/.aws/config", "../home/.npm/x", "../home/.cache/go-build/x")
			for i := range 2000 {
				f.put(fmt.Sprintf("src/%d/%d/file", i/50, i))
			}
			if kind == "subfolder" {
				f.Workspace = f.path("api")
				f.Close()
				f.Sandbox = New(Options{Dirs: f.Dirs})
			}
			spec := Spec{Path: "/bin/true", Args: []string{"true"}, Env: f.env(), Files: []*os.File{os.Stdin, os.Stdout, os.Stderr}, Judge: onlyPort(0)}
			f.must(f.Enforces(Command(false)))
			for b.Loop() {
				p, err := startUnconfinedIf(kind == "unconfined", f, spec, Command(kind == "read-only"))
				f.must(err)
				p.Wait()
				f.must(p.Sweep())
				p.Touched()
			}
		})
	}
}

func startUnconfinedIf(unconfined bool, f *fixture, spec Spec, p Policy) (*Process, error) {
	if unconfined {
		return startUnconfined(spec, Policy{Root: f.Workspace})
	}
	return f.Start(spec, p)
}

func BenchmarkHelperStart(b *testing.B) {
	f := newFixture(b, whole)
	for b.Loop() {
		s := New(f.opts)
		f.must(s.Enforces(Policy{}))
		b.StopTimer()
		s.Close()
		b.StartTimer()
	}
}

func BenchmarkRefresh(b *testing.B) {
	f := newFixture(b, whole)
	f.put(".git/config", ".env")
	p := f.probe(Policy{Write: true})
	for b.Loop() {
		f.must(p.process.Refresh())
		f.must(p.process.Sweep())
	}
}
