package check

import (
	"fmt"
	"go/token"
	"go/types"
	"strings"

	"github.com/mentask-go/mentask/forge/internal/fault"
	"github.com/mentask-go/mentask/forge/internal/stdlib"
	"github.com/mentask-go/mentask/internal/limits"
)

const runSignature = "func Run(ctx context.Context, in Input) (T, error)"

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

// checkEntries finds Run, the hooks and the seams.
func (u *unit) checkEntries(spec *Spec) {
	scope := u.pkg.Scope()
	u.topic = fault.Hooks
	// The event that a hook answers is its name in lower case.
	for _, name := range []string{"Screen", "Contribute", "ToolCall", "ToolResult", "Followup"} {
		// In a plugin with Run, a function of that name that uses no type of package host is not a hook.
		fn, ok := scope.Lookup(name).(*types.Func)
		if !ok || (scope.Lookup("Run") != nil && !strings.Contains(fn.Type().String(), stdlib.HostPath)) {
			continue
		}
		if in, out, ok := entryTypes(fn); !ok || !isNamed(in, stdlib.HostPath, "Event") || !isNamed(out, stdlib.HostPath, "Verdict") {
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
