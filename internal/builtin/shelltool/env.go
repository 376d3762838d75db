package shelltool

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/proc"
)

// noninteractiveEnv overrides whatever would make a program wait for a person.
func noninteractiveEnv(env []string, workspace string) []string {
	return proc.SetEnv(env,
		"PWD="+workspace, "TERM=dumb",
		"EDITOR=false", "VISUAL=false", "GIT_EDITOR=false", "GIT_SEQUENCE_EDITOR=false", "GIT_MERGE_AUTOEDIT=no",
		"PAGER=cat", "GIT_PAGER=cat", "GH_PAGER=cat", "MANPAGER=cat",
		"GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never", "GH_PROMPT_DISABLED=1",
		"DEBIAN_FRONTEND=noninteractive",
		// Python would otherwise hold its output back, and lose it at a timeout.
		"PYTHONUNBUFFERED=1",
	)
}

// findShell prefers bash, which is what models write and what the gate parses.
// It never takes one from the workspace, where a command could have put it.
func findShell(env []string, workspace string) string {
	for _, dir := range append(filepath.SplitList(proc.Getenv(env, "PATH")), "/bin") {
		path := filepath.Join(dir, "bash")
		info, err := os.Stat(path)
		if err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 && filepath.IsAbs(dir) &&
			!paths.Within(workspace, paths.Real("/", dir)) {
			return path
		}
	}
	return "/bin/sh"
}

type gitSetting struct{ name, value string }

// withGitSettings adds settings to env after the user's own, since the last one wins.
func withGitSettings(env []string, settings ...gitSetting) []string {
	count, _ := strconv.Atoi(proc.Getenv(env, "GIT_CONFIG_COUNT")) // unset means none
	added := []string{"GIT_CONFIG_COUNT=" + strconv.Itoa(count+len(settings))}
	for i, setting := range settings {
		added = append(added, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count+i, setting.name), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count+i, setting.value))
	}
	return proc.SetEnv(env, added...)
}
