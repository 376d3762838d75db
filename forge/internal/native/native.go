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
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/mentask-go/mentask/forge/internal/check"
	"github.com/mentask-go/mentask/forge/internal/embedded"
	"github.com/mentask-go/mentask/forge/internal/fault"
	"github.com/mentask-go/mentask/forge/internal/guest"
	"github.com/mentask-go/mentask/forge/internal/plugin"
	"github.com/mentask-go/mentask/forge/internal/stdlib"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/proc"
)

// SourcePath is the plugin's file in the module that is built, and so in traces.
const SourcePath = "plugin/" + plugin.SourceFile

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
	files   [][2]string
	dir     string
}

// Locate fails only if the toolchain, or a module that v imports, is missing.
func (b *Builder) Locate(v *plugin.Version) (*Build, error) {
	t, err := b.toolchain()
	if err != nil {
		return nil, err
	}
	im, err := b.resolveImports(withoutConstraints(string(v.Code)))
	if err != nil {
		return nil, err
	}
	files, sum := append(module(v, im), im.files...), sha256.New()
	fmt.Fprintf(sum, "%s %s/%s %q", t.version, runtime.GOOS, runtime.GOARCH, files)
	return &Build{b, v, files, filepath.Join(b.opts.Dir, "builds", hex.EncodeToString(sum.Sum(nil)))}, nil
}

// module lists the files to compile. The module's name is what makes the import
// "mentask/host" resolve.
func module(v *plugin.Version, im imports) [][2]string {
	var entries strings.Builder
	names := v.Extensions()
	if v.IsTool() {
		names = append([]string{"Run"}, names...)
	}
	for _, name := range names {
		function := "plugin." + name
		if name == check.Context {
			function = "func(ctx context.Context, _ struct{}) (string, error) { return plugin.Context(ctx) }"
		}
		fmt.Fprintf(&entries, "\t\t%q: guest.Native(%s),\n", name, function)
	}
	files := [][2]string{
		{"go.mod", "module mentask\n\ngo " + language + ".0\n" + im.requirements},
		{"guest/guest.go", guest.Source},
		{"host/host.go", stdlib.HostSource},
		{"host/connect.go", connectSource},
		{SourcePath, im.source},
		{"main.go", fmt.Sprintf(mainSource, entries.String())},
	}
	if len(v.Allow.Hosts()) > 0 {
		files = append(files, [2]string{"proxy.go", proxySource})
	}
	carried := v.Embedded(embedded.Patterns(v.Code)...)
	for _, name := range slices.Sorted(maps.Keys(carried)) {
		files = append(files, [2]string{filepath.Join(filepath.Dir(SourcePath), name), string(carried[name])})
	}
	return files
}

// ProxiedMark is set in the environment of a worker that is held to some hosts.
const ProxiedMark = "MENTASK_PROXIED"

// proxySource does for a build what proxyEverything does for the interpreter.
const proxySource = `package main

import (
	"net/http"
	"net/url"
	"os"
)

func init() {
	if address, err := url.Parse(os.Getenv("HTTP_PROXY")); err == nil && os.Getenv("` + ProxiedMark + `") != "" {
		http.DefaultTransport.(*http.Transport).Proxy = http.ProxyURL(address)
	}
}
`

const connectSource = `package host

import (
	"context"
	"encoding/json"
)

func Connect(f func(context.Context, string, json.RawMessage) (string, error)) { send = f }
`

const mainSource = `package main

import (
	"context"

	"mentask/guest"
	"mentask/host"
	plugin "mentask/plugin"
)

func main() {
	entries := map[string]func(context.Context, guest.Request) guest.Response{
%s	}
	conn := guest.Connect()
	host.Connect(conn.Call)
	conn.Serve(func(ctx context.Context, req guest.Request) guest.Response { return entries[req.Entry](ctx, req) })
}
`

// withoutConstraints disarms a //go:build line, which people add to keep a
// plugin out of their own module's build, and which the interpreter ignores.
func withoutConstraints(source string) string {
	lines := strings.SplitAfter(source, "\n")
	for i, line := range lines {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "package ") {
			break
		}
		if strings.HasPrefix(line, "//go:build") || strings.HasPrefix(line, "// +build") {
			lines[i] = "//\n"
		}
	}
	return strings.Join(lines, "")
}

// Binary is the path of the program.
func (b *Build) Binary() string { return filepath.Join(b.dir, "plugin") }

func (b *Build) mark() string { return filepath.Join(b.dir, "passed-"+b.version.ID) }

// Accept records that calls of this version may use the build.
func (b *Build) Accept() error { return os.WriteFile(b.mark(), nil, 0o600) }

// Accepted reports whether the build exists and was accepted.
func (b *Build) Accepted() bool {
	_, err := os.Stat(b.mark())
	return err == nil && b.Exists()
}

// Exists reports whether the plugin is compiled. Asking marks the build as used,
// which saves it from pruning.
func (b *Build) Exists() bool {
	now := time.Now()
	return os.Chtimes(b.Binary(), now, now) == nil
}

// Make compiles the plugin unless that was done before. In the background it
// gives way to whatever else wants the processors.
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
	home := [][2]string{
		{"tmp/.keep", ""},
		// The toolchain starts a process that outlives it unless its telemetry is off.
		{".config/go/telemetry/mode", "off"},
		{"Library/Application Support/go/telemetry/mode", "off"},
	}
	for _, f := range slices.Concat(b.files, home) {
		path := filepath.Join(work, f[0])
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(f[1]), 0o600)); err != nil {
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
