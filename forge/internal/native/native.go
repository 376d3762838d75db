// Package native compiles plugins with the machine's Go toolchain, offline and
// without cgo, and keeps the results by content and Go version.
package native

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/mentask-go/mentask/forge/internal/fault"
	"github.com/mentask-go/mentask/forge/internal/plugin"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/proc"
)

// Options configure a [Builder].
type Options struct {
	// Dir holds the builds and the compiler's cache. No plugin or sandboxed
	// command may be able to write there.
	Dir       string
	Workspace string
	Getenv    func(string) string
}

// Builder compiles plugins. It is safe for concurrent use, by processes too.
type Builder struct {
	opts      Options
	toolchain func() (toolchain, error)
}

// New returns a builder, which looks for a toolchain when it first needs one.
func New(opts Options) *Builder {
	b := &Builder{opts: opts}
	b.toolchain = sync.OnceValues(b.findToolchain)
	return b
}

// Toolchain returns the version of Go that builds, or why none does.
func (b *Builder) Toolchain() (string, error) {
	t, err := b.toolchain()
	return t.version, err
}

// Build is the place of one plugin's build, which need not exist yet.
type Build struct {
	builder *Builder
	version *plugin.Version
	files   []file
	dir     string
}

// Locate returns the build of v. It fails only if the toolchain, or a module that v
// imports, is missing.
func (b *Builder) Locate(v *plugin.Version) (*Build, error) {
	t, err := b.toolchain()
	if err != nil {
		return nil, err
	}
	im, err := b.resolveImports(withoutConstraints(string(v.Code)))
	if err != nil {
		return nil, err
	}
	files, sum := module(v, im), sha256.New()
	fmt.Fprintf(sum, "%s %s/%s %q", t.version, runtime.GOOS, runtime.GOARCH, files)
	return &Build{b, v, files, filepath.Join(b.opts.Dir, "builds", hex.EncodeToString(sum.Sum(nil)))}, nil
}

// Binary is the path of the program.
func (b *Build) Binary() string { return filepath.Join(b.dir, "plugin") }

func (b *Build) acceptedMark() string { return filepath.Join(b.dir, "passed-"+b.version.ID) }

// Accept records that calls of this version may use the build.
func (b *Build) Accept() error { return os.WriteFile(b.acceptedMark(), nil, 0o600) }

// Accepted reports whether the build exists and was accepted.
func (b *Build) Accepted() bool {
	_, err := os.Stat(b.acceptedMark())
	return err == nil && b.Exists()
}

// Exists reports whether the plugin is compiled. Asking marks the build as used,
// which saves it from pruning.
func (b *Build) Exists() bool {
	now := time.Now()
	return os.Chtimes(b.Binary(), now, now) == nil
}

// Make compiles the plugin unless that was done before. In the background it runs at a
// low priority.
func (b *Build) Make(ctx context.Context, background bool) error {
	if b.Exists() {
		return nil
	}
	root := b.builder.opts.Dir
	if err := os.MkdirAll(filepath.Dir(b.dir), 0o700); err != nil {
		return err
	}
	work, err := os.MkdirTemp(filepath.Dir(b.dir), "work-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	home := []file{
		{"tmp/.keep", ""},
		// The toolchain starts a process that outlives it unless its telemetry is off.
		{".config/go/telemetry/mode", "off"},
		{"Library/Application Support/go/telemetry/mode", "off"},
	}
	for _, f := range slices.Concat(b.files, home) {
		path := filepath.Join(work, f.path)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(f.content), 0o600)); err != nil {
			return err
		}
	}
	if err := b.compile(ctx, work, filepath.Join(root, "gocache"), background); err != nil {
		return err
	}
	defer prune(filepath.Dir(b.dir))
	// Removing a pack finds the builds of its plugins by this mark and by that of Accept.
	builtFor := filepath.Join(b.dir, "built-"+b.version.ID)
	return errors.Join(os.MkdirAll(b.dir, 0o700), os.WriteFile(builtFor, nil, 0o600), os.Rename(filepath.Join(work, "built"), b.Binary()))
}

func (b *Build) compile(ctx context.Context, work, cache string, background bool) error {
	ctx, cancel := context.WithTimeoutCause(ctx, limits.PluginBuildTimeout,
		fault.New(fault.Limit, "the native build passed its time limit of %s", limits.PluginBuildTimeout))
	defer cancel()
	t, _ := b.builder.toolchain() // Locate has seen it succeed
	var out bytes.Buffer
	cmd := exec.Command(t.command, "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", "built", ".")
	cmd.Dir, cmd.Stdout, cmd.Stderr = work, &out, &out
	cmd.Env = []string{
		"HOME=" + work, "TMPDIR=" + filepath.Join(work, "tmp"), "GOCACHE=" + cache,
		"GOENV=off", "GOWORK=off", "GOPROXY=off", "GOTOOLCHAIN=local", "CGO_ENABLED=0",
	}
	p, err := proc.Start(cmd)
	if err != nil {
		return fmt.Errorf("start the Go toolchain: %w", err)
	}
	defer context.AfterFunc(ctx, p.Kill)()
	if background {
		_ = syscall.Setpriority(syscall.PRIO_PGRP, p.Pid(), 10) // at worst it competes
	}
	switch exit := p.Wait(); {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case exit.Code != 0:
		text := strings.TrimPrefix(strings.TrimSpace(out.String()), "# mentask/plugin\n")
		return fault.New(fault.Check, "the native build failed (%s): %.2000s", exit, strings.ReplaceAll(text, SourcePath, b.version.File))
	}
	return nil
}

// prune keeps the builds that were used last. Work folders that a killed process
// left behind age out the same way.
func prune(dir string) {
	entries, _ := os.ReadDir(dir) // what cannot be listed is left
	if len(entries) <= limits.PluginBuilds {
		return
	}
	used := map[string]time.Time{}
	for _, e := range entries {
		if info, err := os.Stat(filepath.Join(dir, e.Name(), "plugin")); err == nil {
			used[e.Name()] = info.ModTime()
		}
	}
	slices.SortFunc(entries, func(a, b os.DirEntry) int { return used[b.Name()].Compare(used[a.Name()]) })
	for _, e := range entries[limits.PluginBuilds:] {
		os.RemoveAll(filepath.Join(dir, e.Name()))
	}
}
