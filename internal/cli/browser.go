package cli

import (
	"os/exec"
	"runtime"
	"strings"

	"github.com/mentask-go/mentask/internal/sys/proc"
	"github.com/mentask-go/mentask/internal/sys/vault"
)

// openBrowser ignores a failure, since the address is also printed. The browser is not
// a supervised child process, because it must outlive mentask.
func openBrowser(browser string, environ []string, page string) {
	argv := strings.Fields(browser)
	if len(argv) == 0 {
		if argv = []string{"xdg-open"}; runtime.GOOS == "darwin" {
			argv = []string{"open"}
		}
	}
	cmd := exec.Command(argv[0], append(argv[1:], page)...)
	cmd.Env = proc.SetEnv(environ, vault.AgentMark)
	go func() { _ = cmd.Run() }()
}
