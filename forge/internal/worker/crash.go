package worker

import (
	"fmt"
	"strings"

	"github.com/mentask-go/mentask/forge/internal/fault"
	"github.com/mentask-go/mentask/forge/internal/native"
)

// explainExit says why a worker ended without an answer, and splits the Go
// runtime's report from what the plugin had printed.
func explainExit(status, output, file string, memory int64) (printed string, err error) {
	noMemory := fault.New(fault.Limit, "the plugin passed its memory limit of %s; work on less at a time, or raise plugins.max_memory", fault.Size(memory))
	if at := allocationCrashStart(output); at >= 0 {
		return output[:at], noMemory
	}
	at := reportStart(output, file)
	if at < 0 {
		return output, fault.New(fault.Run, "the plugin ended its process (%s) before it returned; return an error instead of calling os.Exit or log.Fatal", status)
	}
	printed, report := output[:at], output[at:]
	head, trace, _ := strings.Cut(report, "\n\n")
	head = strings.TrimSpace(head)
	where := pluginFrame(trace, file)
	switch {
	case strings.HasPrefix(head, "runtime: goroutine stack exceeds"):
		return printed, fault.New(fault.Run, "%s: stack overflow: the recursion does not end, or goes too deep", where)
	case !strings.HasPrefix(head, "panic: ") && (strings.Contains(head, "out of memory") || strings.Contains(head, "cannot allocate memory")):
		return printed, noMemory
	case strings.HasPrefix(head, file+":"):
		return printed, fault.New(fault.Run, "%s", head)
	}
	head, _, _ = strings.Cut(head, "\n[signal ")
	return printed, fault.New(fault.Run, "%s: %s", where, head)
}

// allocationCrashStart returns where the output reports a crash of the runtime itself
// for lack of memory, or -1. The collector then dereferences a nil pointer, which
// gives a SIGSEGV. A nil pointer in the plugin gives a panic instead.
func allocationCrashStart(output string) int {
	// In a build with cgo, a new thread's stack counts against the limit too.
	if at := strings.LastIndex(output, "runtime/cgo: pthread_create failed"); at >= 0 {
		return at
	}
	at := strings.LastIndex(output, "SIGSEGV: segmentation violation\nPC=")
	if at < 0 {
		return -1
	}
	head, trace, _ := strings.Cut(output[at:], "\n\n")
	if !strings.HasSuffix(head, " addr=0x0") || !strings.HasPrefix(trace, "goroutine 0 ") {
		return -1
	}
	return at
}

// reportStart returns where the runtime's or the interpreter's crash report begins, or
// -1.
func reportStart(output, file string) int {
	if at := strings.LastIndex(output, "fatal error: "); at >= 0 {
		for _, lead := range []string{"runtime: goroutine stack exceeds", "runtime: out of memory", "runtime: mmap"} {
			if earlier := strings.LastIndex(output[:at], lead); earlier >= 0 {
				return earlier
			}
		}
		return at
	}
	at := strings.LastIndex(output, "panic: ")
	if at < 0 {
		return -1
	}
	line := strings.LastIndexByte(output[:at], '\n') + 1
	if place := strings.LastIndex(output[line:at], file+":"); place >= 0 {
		return line + place
	}
	return at
}

// pluginFrame returns the plugin's innermost frame in the trace of a native build.
func pluginFrame(trace, file string) string {
	_, rest, _ := strings.Cut(trace, native.SourcePath+":")
	var line int
	if _, err := fmt.Sscanf(rest, "%d", &line); err != nil {
		return file
	}
	return fmt.Sprintf("%s:%d", file, line)
}
