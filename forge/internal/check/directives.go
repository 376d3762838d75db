package check

import (
	"go/ast"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
)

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

func (u *unit) readProvides(c *ast.Comment, words []string, spec *Spec) {
	if len(words) == 0 {
		u.report(c.Pos(), "//mentask:provides takes any of context, search and complete")
	}
	seams := []string{Context, Search, Complete}
	for _, word := range words {
		switch i := slices.IndexFunc(seams, func(name string) bool { return strings.EqualFold(name, word) }); {
		case i < 0:
			u.report(c.Pos(), "a plugin cannot provide %q; there are context, search and complete", word)
		case !slices.Contains(spec.Seams, seams[i]):
			spec.Seams = append(spec.Seams, seams[i])
		}
	}
}
