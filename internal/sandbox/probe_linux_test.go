package sandbox

import (
	"bufio"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func TestMain(m *testing.M) {
	if os.Args[0] != "probe" {
		os.Exit(m.Run())
	}
	// As a probe, this binary stands in for a plugin's worker. It tries each
	// line of its input and answers with one line.
	for in := bufio.NewScanner(os.Stdin); in.Scan(); {
		words := append(strings.Fields(in.Text()), "", "")
		if got, err := try(words[0], words[1], words[2]); err != nil {
			fmt.Printf("error %q\n", err)
		} else {
			fmt.Printf("ok %q\n", got)
		}
	}
}

var held [][]byte

func try(verb, a, b string) (string, error) {
	switch verb {
	case "read":
		data, err := os.ReadFile(a)
		return string(data), err
	case "list":
		entries, err := os.ReadDir(a)
		if err == nil && len(entries) == 0 {
			err = errors.New("empty")
		}
		return fmt.Sprint(entries), err
	case "write":
		return "", os.WriteFile(a, []byte("changed"), 0o644)
	case "mkdir":
		return "", os.MkdirAll(a, 0o755)
	case "truncate":
		return "", os.Truncate(a, 0)
	case "chmod":
		return "", os.Chmod(a, 0o777)
	case "remove":
		return "", os.RemoveAll(a)
	case "rename":
		return "", syscall.Rename(a, b)
	case "link":
		return "", os.Link(a, b)
	case "symlink":
		return "", os.Symlink(a, b)
	case "unmount":
		return "", unix.Unmount(a, unix.MNT_DETACH)
	case "get":
		return getThroughProxy(a)
	case "zone":
		_, err := time.LoadLocation(a)
		return "", err
	case "env":
		return strings.Join(os.Environ(), " "), nil
	case "caps":
		var sets [2]unix.CapUserData
		err := unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0])
		return fmt.Sprint(sets[0].Permitted&^(1<<unix.CAP_CHOWN|1<<unix.CAP_DAC_OVERRIDE|1<<unix.CAP_FOWNER|1<<unix.CAP_FSETID), sets[1].Permitted), err
	case "signal":
		pid, _ := strconv.Atoi(a)
		return "", syscall.Kill(pid, 0)
	case "allocate":
		for range 64 {
			held = append(held, make([]byte, 16<<20))
		}
		return "", nil
	case "run":
		out, err := exec.Command(a, strings.Fields(b)...).Output()
		return string(out), err
	case "userns":
		cmd := exec.Command("/bin/true")
		cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWUSER}
		return "", cmd.Run()
	case "daemon":
		cmd := exec.Command("/bin/sleep", "600")
		cmd.SysProcAttr, cmd.Stdout, cmd.Env = &syscall.SysProcAttr{Setsid: true}, os.Stdout, []string{}
		return "", cmd.Start()
	}
	return trySocket(verb, a, b)
}

func trySocket(verb, network, address string) (string, error) {
	switch verb {
	case "listen":
		l, err := net.Listen(network, address)
		if err != nil {
			return "", err
		}
		listeners = append(listeners, l)
		return l.Addr().String(), nil
	case "send":
		conn, err := net.Dial(network, address)
		if err != nil {
			return "", err
		}
		defer conn.Close()
		_, err = conn.Write([]byte("probe"))
		return "", err
	case "pairsend":
		pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_DGRAM, 0)
		if err != nil {
			return "", err
		}
		return "", unix.Sendto(pair[0], []byte("probe"), 0, &unix.SockaddrUnix{Name: address})
	}
	panic("the probe has no verb " + verb)
}

var listeners []net.Listener
