//go:build !linux

package sandbox

import (
	"errors"
	"runtime"
)

const noSandbox = "mentask has no sandbox on " + runtime.GOOS + ", so nothing is enforced"

type platform struct{}

func (*Sandbox) status() Status {
	return Status{Summary: noSandbox, Remedy: "commands and plugins ask first; to have them confined, run mentask in a Linux virtual machine"}
}

func (*Sandbox) enforcementGap(Policy) error { return errors.New(noSandbox) }

func (*Sandbox) start(spec Spec, p Policy) (*Process, error) { return startUnconfined(spec, p) }

func (*Sandbox) repositories() []string { return nil }

func (*Sandbox) hides(Opened) []string { return nil }

func machineListens(int) bool { return false }

func (*Sandbox) close() {}
