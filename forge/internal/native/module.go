package native

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/forge/internal/check"
	"github.com/mentask-go/mentask/forge/internal/embedded"
	"github.com/mentask-go/mentask/forge/internal/guest"
	"github.com/mentask-go/mentask/forge/internal/plugin"
	"github.com/mentask-go/mentask/forge/internal/stdlib"
)

// SourcePath is the plugin's file in the module that is built, and so in traces.
const SourcePath = "plugin/" + plugin.SourceFile

// file is a file of the module that is built.
type file struct{ path, content string }

// module lists the files to compile. The module's name is what makes the import
// "mentask/host" resolve.
func module(v *plugin.Version, im imports) []file {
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
	files := []file{
		{"go.mod", "module mentask\n\ngo " + language + ".0\n" + im.requirements},
		{"guest/guest.go", guest.Source},
		{"host/host.go", stdlib.HostSource},
		{"host/connect.go", connectSource},
		{SourcePath, im.source},
		{"main.go", fmt.Sprintf(mainSource, entries.String())},
	}
	if len(v.Allow.Hosts()) > 0 {
		files = append(files, file{"proxy.go", proxySource})
	}
	embeds := v.Embedded(embedded.Patterns(v.Code)...)
	for _, name := range slices.Sorted(maps.Keys(embeds)) {
		files = append(files, file{filepath.Join(filepath.Dir(SourcePath), name), string(embeds[name])})
	}
	return append(files, im.files...)
}

// ProxiedMark is set in the environment of a worker that may reach only some hosts.
const ProxiedMark = "MENTASK_PROXIED"

// proxySource does for a build what the worker's proxyLoopbackToo does for the
// interpreter.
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

// withoutConstraints blanks a //go:build line, which people add to keep a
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
