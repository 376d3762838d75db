package native

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/proc"
)

// language is the version of Go that plugins are checked against.
const language = "1.26"

type toolchain struct{ command, version string }

// findToolchain searches PATH. It skips the workspace, because the
// toolchain runs unconfined and a repository must not supply it.
func (b *Builder) findToolchain() (toolchain, error) {
	for _, dir := range filepath.SplitList(b.opts.Getenv("PATH")) {
		command := paths.Real("/", filepath.Join(dir, "go"))
		if !filepath.IsAbs(dir) || paths.Within(b.opts.Workspace, dir) || paths.Within(b.opts.Workspace, command) {
			continue
		}
		if _, err := exec.LookPath(command); err != nil {
			continue
		}
		t := toolchainAt(filepath.Dir(filepath.Dir(command)))
		if t.version == "" {
			t = b.askShim(filepath.Join(dir, "go"))
		}
		if version.Compare(t.version, "go"+language) < 0 {
			return t, fmt.Errorf("%s is not Go %s or later", filepath.Join(dir, "go"), language)
		}
		return t, nil
	}
	return toolchain{}, errors.New("there is no Go toolchain on PATH")
}

// toolchainAt reads the version from a GOROOT, which is quicker than asking.
func toolchainAt(root string) toolchain {
	text, _ := os.ReadFile(filepath.Join(root, "VERSION")) // without it the version is empty
	name, _, _ := strings.Cut(string(text), "\n")
	if !version.IsValid(name) {
		return toolchain{}
	}
	return toolchain{filepath.Join(root, "bin", "go"), name}
}

// askShim finds the toolchain behind a version manager's shim.
func (b *Builder) askShim(command string) toolchain {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	var out bytes.Buffer
	cmd := exec.Command(command, "env", "GOROOT")
	cmd.Dir, cmd.Stdout = "/", &out
	cmd.Env = []string{"PATH=" + b.opts.Getenv("PATH"), "HOME=" + b.opts.Getenv("HOME"), "GOTOOLCHAIN=local"}
	if exit, err := proc.Run(ctx, cmd); err != nil || exit.Code != 0 || !filepath.IsAbs(out.String()) {
		return toolchain{}
	}
	return toolchainAt(strings.TrimSpace(out.String()))
}
