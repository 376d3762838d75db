package check

import (
	_ "embed" // for the table of symbols
	"go/ast"
	"go/constant"
	"path"
	"strings"
	"sync"

	"github.com/mentask-go/mentask/forge/internal/stdlib"
)

//go:embed symbols.txt
var symbolTable string

type symbolRule struct{ pattern, capability string }

// symbolRules holds the table by import path.
var symbolRules = sync.OnceValue(func() map[string][]symbolRule {
	rules := map[string][]symbolRule{}
	for line := range strings.Lines(symbolTable) {
		words := strings.Fields(line)
		if len(words) < 3 || words[0] == "#" {
			continue
		}
		for _, pattern := range words[2:] {
			rules[words[1]] = append(rules[words[1]], symbolRule{pattern, words[0]})
		}
	}
	return rules
})

// capabilityOf returns the capability that a symbol needs, if any.
func capabilityOf(pkg, name string) string {
	for _, r := range symbolRules()[pkg] {
		if ok, _ := path.Match(r.pattern, name); ok && r.capability != "state" {
			return r.capability
		}
	}
	return ""
}

func leavesState(pkg, name string) bool {
	for _, r := range symbolRules()[pkg] {
		if ok, _ := path.Match(r.pattern, name); ok && r.capability == "state" {
			return true
		}
	}
	return false
}

// opensDatabaseFile reports whether call opens a SQLite database that is not
// plainly in memory.
func (u *unit) opensDatabaseFile(call *ast.CallExpr) bool {
	if pkg, name := u.librarySymbol(lastIdent(call.Fun)); pkg != "database/sql" || name != "Open" || len(call.Args) != 2 {
		return false
	}
	var args [2]string
	for i := range args {
		if v := u.info.Types[call.Args[i]].Value; v != nil {
			args[i] = constant.StringVal(v)
		}
	}
	return args[0] == "sqlite" && !strings.Contains(args[1], ":memory:") && !strings.Contains(args[1], "mode=memory")
}

// HostFuncCapability returns the capability that a function of package host needs, if any.
func HostFuncCapability(function string) string { return capabilityOf(stdlib.HostPath, function) }
