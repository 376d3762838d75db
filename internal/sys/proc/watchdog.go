package proc

import (
	"crypto/rand"
	_ "embed" // for the watchdog's script
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/mentask-go/mentask/internal/limits"
)

// The watchdog is a shell script because a second copy of this program would
// take several times the memory.
//
//go:embed watchdog.sh
var watchdogScript string

// Mark is the NAME=value entry by which a family is known in the environment.
type Mark string

var (
	// markPrefix starts the marks of this process and of no other.
	markPrefix = sync.OnceValue(func() string { return "MENTASK_PROC=" + rand.Text()[:12] + "." })
	markCount  atomic.Int64
)

// NewMark returns a mark that no other family has.
func NewMark() Mark { return Mark(markPrefix() + strconv.FormatInt(markCount.Add(1), 10)) }

// entry is the mark as the kernel stores it, so that number 1 does not match 10.
func (m Mark) entry() string {
	if m == "" {
		return ""
	}
	return string(m) + "\x00"
}

// families are the process groups in our charge.
type families struct {
	mu   sync.Mutex
	live map[*Process]bool
	// pipe leads to the watchdog, which acts when our end closes.
	pipe     *os.File
	watchdog *exec.Cmd
}

var registry families

// Watch starts the watchdog, unless it runs already. It ends all families when
// this process dies, however that happens. [Start] calls it; a caller of
// [Adopt] does, unless the kernel ends that family anyway.
func Watch() error {
	registry.mu.Lock()
	defer registry.mu.Unlock()
	if registry.pipe != nil {
		return nil
	}
	return registry.startWatchdog()
}

func (f *families) startWatchdog() error {
	r, w, err := os.Pipe()
	if err != nil {
		return err
	}
	defer r.Close()
	cmd := exec.Command("/bin/sh", "-c", "eval \"$SCRIPT\"", "mentask-watchdog", markPrefix())
	// In the environment, the script stays out of the process list.
	cmd.Env = []string{"SCRIPT=" + watchdogScript, "PATH=/usr/bin:/bin:/run/current-system/sw/bin"}
	cmd.Stdin, cmd.Dir = r, "/"
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		w.Close()
		return fmt.Errorf("start the watchdog for child processes: %w", err)
	}
	f.pipe, f.watchdog = w, cmd
	for p := range f.live {
		fmt.Fprintf(w, "add %d\n", p.pid)
	}
	return nil
}

func (f *families) stopWatchdog() {
	if f.pipe == nil {
		return
	}
	_ = f.watchdog.Process.Kill() // it may be dead already
	_ = f.watchdog.Wait()         // killed, as meant
	f.pipe.Close()
	f.pipe, f.watchdog = nil, nil
}

func (f *families) add(p *Process) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.live == nil {
		f.live = map[*Process]bool{}
	}
	f.live[p] = true
	f.tell("add", p.pid)
}

func (f *families) remove(p *Process) {
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.live, p)
	f.tell("drop", p.pid)
}

// tell replaces a watchdog that somebody killed.
func (f *families) tell(verb string, pgid int) {
	if f.pipe == nil {
		return
	}
	if _, err := fmt.Fprintf(f.pipe, "%s %d\n", verb, pgid); err != nil {
		f.stopWatchdog()
		_ = f.startWatchdog() // the next Start tries again, and reports it
	}
}

// Shutdown stops every family that is left, and returns when they are gone.
// Call it last in main. Without it the watchdog does the same, but a moment
// after this process has ended.
func Shutdown() {
	registry.mu.Lock()
	live, watched := slices.Collect(maps.Keys(registry.live)), registry.pipe != nil
	registry.mu.Unlock()
	var wg sync.WaitGroup
	for _, p := range live {
		wg.Go(p.Stop)
	}
	wg.Wait()
	if !watched {
		return
	}
	if signalMarked(markPrefix(), 0, syscall.SIGTERM) &&
		!await(limits.StopGrace, func() bool { return !signalMarked(markPrefix(), 0, 0) }) {
		await(limits.KillWait, func() bool { return !signalMarked(markPrefix(), 0, syscall.SIGKILL) })
	}
	registry.mu.Lock()
	defer registry.mu.Unlock()
	registry.stopWatchdog()
}
