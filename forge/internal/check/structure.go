package check

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/mentask-go/mentask/forge/internal/fault"
	"github.com/mentask-go/mentask/forge/internal/stdlib"
	"github.com/mentask-go/mentask/internal/limits"
)

const (
	hostPath     = "mentask/host"
	runSignature = "func Run(ctx context.Context, in Input) (T, error)"
)

// HookNames lists the functions that make a plugin a hook. The event that each
// answers is its name in lower case.
func HookNames() []string {
	return []string{"Screen", "Contribute", "ToolCall", "ToolResult", "Followup"}
}

// ValidName says why name cannot be a plugin's, if it cannot. A name must suit
// Go as a package, every provider as a tool, and any file system as a folder.
func ValidName(name string) error {
	odd := strings.ContainsFunc(name, func(r rune) bool {
		return r != '_' && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9')
	})
	switch {
	case name == "main" || name == "init" || token.IsKeyword(name):
		return fmt.Errorf("%q cannot be a tool's name; the package is named after what the tool does, such as count_lines", name)
	case odd || !token.IsIdentifier(name) || name[0] == '_' || len(name) > limits.PluginName:
		return fmt.Errorf("%q cannot be a tool's name; use up to %d letters, digits and underscores, starting with a letter, such as count_lines", name, limits.PluginName)
	case strings.HasPrefix(name, "mcp__"):
		return fmt.Errorf("%q cannot be a tool's name; names that start with mcp__ belong to MCP servers", name)
	}
	return nil
}

func (u *unit) checkName() {
	if err := ValidName(u.file.Name.Name); err != nil {
		u.report(u.file.Name.Pos(), "%v", err)
	}
}

func (u *unit) readDirectives(spec *Spec) {
	for _, group := range u.file.Comments {
		for _, c := range group.List {
			u.readDirective(c, spec)
		}
	}
}

func (u *unit) readDirective(c *ast.Comment, spec *Spec) {
	text, ok := strings.CutPrefix(c.Text, "//")
	words := strings.Fields(strings.ReplaceAll(text, ",", " "))
	if !ok || len(words) == 0 {
		return
	}
	name, args := words[0], words[1:]
	if !strings.HasPrefix(text, name) {
		if name == "mentask:allow" || (name == "mentask:timeout" && len(args) == 1) {
			u.report(c.Pos(), "remove the space: write //%s", name)
		}
		return
	}
	switch {
	case name == "mentask:allow":
		for _, word := range args {
			if err := spec.Allow.add(word); err != nil {
				u.report(c.Pos(), "%v", err)
			}
		}
	case name == "mentask:api":
		if major, _, _ := strings.Cut(strings.Join(args, " "), "."); major != "1" {
			u.report(c.Pos(), "this plugin asks for //mentask:api %s, and this mentask has api 1; upgrade mentask, or write it for api 1", strings.Join(args, " "))
		}
	case name == "mentask:provides":
		u.readProvides(c, args, spec)
	case name == "mentask:match":
		if _, err := path.Match(strings.Join(args, ""), ""); err != nil || len(args) != 1 {
			u.report(c.Pos(), "//mentask:match takes one tool name, with * as wildcard")
			return
		}
		spec.Match = args[0]
	case name == "mentask:timeout":
		limit, err := time.ParseDuration(strings.Join(args, " "))
		if spec.Timeout = limit; err != nil || limit <= 0 || limit > limits.PluginLongestTimeout {
			u.report(c.Pos(), "//mentask:timeout takes one time of up to %.0fh, with its unit, such as 90s or 10m", limits.PluginLongestTimeout.Hours())
		}
	case strings.HasPrefix(name, "mentask:"):
		u.report(c.Pos(), "unknown directive //%s; there are //mentask:allow, //mentask:timeout, //mentask:provides, //mentask:api and //mentask:match", name)
	case name == "go:linkname" || name == "go:debug" || strings.HasPrefix(name, "go:cgo_") || strings.HasPrefix(name, "go:wasm"):
		u.report(c.Pos(), "//%s is not allowed in a plugin; remove it", name)
	}
}

func (u *unit) checkImports(importer types.Importer, allow Capabilities, unconfined bool) {
	for _, imp := range u.file.Imports {
		path, _ := strconv.Unquote(imp.Path.Value)
		switch {
		case path == "unsafe" || path == "plugin" || path == "C" || path == "runtime/cgo":
			u.report(imp.Path.Pos(), "import %q is not allowed: a plugin may use the standard library except unsafe, plugin and cgo", path)
		case unconfined && path == stdlib.SQLitePath && !allow.Has("write"):
			u.report(imp.Path.Pos(), "import %q needs the capability write here: this system cannot confine plugins, and SQL can create files", path)
		case unconfined && needsKernel(path, allow):
			u.report(imp.Path.Pos(), "import %q is not allowed here: this system cannot confine plugins, so network packages need the capability net, os/exec needs exec, and raw system calls are refused", path)
		default:
			if _, err := importer.Import(path); err != nil || isInternal(path) {
				u.report(imp.Path.Pos(), "cannot import %q: a plugin may use only Go's standard library, %s and %s", path, hostPath, stdlib.Libraries)
			}
		}
	}
}

func isInternal(path string) bool {
	return strings.Contains("/"+path+"/", "/internal/") || strings.HasPrefix(path, "vendor/")
}

// needsKernel reports whether a package could take a plugin past its
// capabilities without a symbol that says so: by a raw system call, or by a
// method called through an interface.
func needsKernel(path string, allow Capabilities) bool {
	switch path {
	case "syscall", "go/build", "go/importer", "net/http/cgi":
		return true
	case "os/exec":
		return !allow.Has("exec")
	case "net/url", "net/netip", "net/mail":
		return false
	}
	return (strings.HasPrefix(path+"/", "net/") || path == "crypto/tls" || path == "log/syslog") && !allow.networked()
}

// checkEntries finds Run, the hooks and the seams.
func (u *unit) checkEntries(spec *Spec) {
	scope := u.pkg.Scope()
	u.topic = fault.Hooks
	for _, name := range HookNames() {
		// A function of that name that has nothing to do with host is the author's own.
		fn, ok := scope.Lookup(name).(*types.Func)
		if !ok || (scope.Lookup("Run") != nil && !strings.Contains(fn.Type().String(), hostPath)) {
			continue
		}
		if in, out, ok := entryTypes(fn); !ok || !isNamed(in, hostPath, "Event") || !isNamed(out, hostPath, "Verdict") {
			u.report(fn.Pos(), "a hook must be: func %s(ctx context.Context, e host.Event) (host.Verdict, error)", name)
		}
		spec.Hooks = append(spec.Hooks, name)
	}
	u.topic = fault.Format
	u.checkSeams(spec)
	switch run := scope.Lookup("Run"); {
	case run != nil:
		spec.Schema = u.checkRun(run)
	case len(spec.Extensions()) == 0:
		u.report(u.file.Name.Pos(), "there is no Run function; add type Input struct{…} and %s", runSignature)
	}
}

func (u *unit) checkRun(run types.Object) (schema string) {
	input, ok := u.pkg.Scope().Lookup("Input").(*types.TypeName)
	if !ok {
		u.report(run.Pos(), "there is no Input type; declare type Input struct{…}, empty if need be, and %s", runSignature)
		return ""
	}
	if _, ok := input.Type().Underlying().(*types.Struct); !ok {
		u.report(input.Pos(), "Input must be a struct, with one field for each argument")
		return ""
	}
	in, out, ok := entryTypes(run)
	if !ok || !types.Identical(in, input.Type()) {
		u.report(run.Pos(), "Run must be: %s, where T is any type that JSON can encode", runSignature)
		return ""
	}
	switch out.Underlying().(type) {
	case *types.Chan, *types.Signature:
		if !hasMethod(out, "MarshalJSON") && !hasMethod(out, "MarshalText") {
			u.report(run.Pos(), "Run returns %s, which JSON cannot encode; return data, such as a slice, map or struct", u.typeName(out))
		}
	}
	return u.schemaOf(input)
}

// entryTypes takes apart func(context.Context, In) (Out, error).
func entryTypes(obj types.Object) (in, out types.Type, ok bool) {
	fn, ok := obj.(*types.Func)
	if !ok {
		return nil, nil, false
	}
	sig := fn.Signature()
	params, results := sig.Params(), sig.Results()
	if sig.TypeParams().Len() > 0 || sig.Variadic() || params.Len() != 2 || results.Len() != 2 ||
		!isNamed(params.At(0).Type(), "context", "Context") ||
		!types.Identical(results.At(1).Type(), types.Universe.Lookup("error").Type()) {
		return nil, nil, false
	}
	return params.At(1).Type(), results.At(0).Type(), true
}

func isNamed(t types.Type, pkg, name string) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Name() == name && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == pkg
}

// hasMethod reports whether t or a pointer to it has the method.
func hasMethod(t types.Type, name string) bool {
	obj, _, _ := types.LookupFieldOrMethod(t, true, nil, name)
	_, ok := obj.(*types.Func)
	return ok
}

func (u *unit) typeName(t types.Type) string { return types.TypeString(t, types.RelativeTo(u.pkg)) }
