package helper

import (
	"os"
	"os/exec"
	"reflect"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

func TestHelperMountsNothingOutsideItsNamespaces(t *testing.T) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		t.Fatal(err)
	}
	ours, theirs := pair[0], os.NewFile(uintptr(pair[1]), "helper")
	// It lacks only the PID namespace, so that a broken check harms no real mount.
	cmd := &exec.Cmd{Path: "/proc/self/exe", Args: []string{processName}, Stdin: theirs, SysProcAttr: &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
	}}
	err = cmd.Start()
	theirs.Close()
	if err != nil {
		unix.Close(ours)
		t.Skip("needs user namespaces: ", err)
	}
	defer func() {
		unix.Close(ours)
		_ = cmd.Wait()
	}()
	if err := send(ours, message{words: []string{"true", "1", PrivateTemp}}); err != nil {
		t.Fatal(err)
	}
	if reply, err := receive(ours); err != nil || !strings.Contains(reply.words[0], "not in namespaces of its own") {
		t.Errorf("reply = %q, %v", reply.words, err)
	}
}

func TestRequestSurvivesTheWire(t *testing.T) {
	want := &Request{op: opSocket6, Path: "/bin/\xff", Dir: "/", Memory: 1 << 40, Flags: Exec | Alone}
	// By reflection, so that a list that is added but not sent fails here.
	fields := reflect.ValueOf(want).Elem()
	for i := range fields.NumField() {
		if field := fields.Field(i); field.Kind() == reflect.Slice {
			field.Set(reflect.ValueOf([]string{fields.Type().Field(i).Name, ""}))
		}
	}
	if got := decode(want.encode()); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}
