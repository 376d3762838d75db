package packs

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/sys/termtext"
)

// String describes everything that the user is asked to approve. It is safe to print.
func (t *Trial) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %s\nFrom %s", t.Name, oneLine(t.Description), oneLine(t.Source))
	if t.Commit != "" {
		b.WriteString(", at commit " + t.Commit)
	}
	b.WriteString("\n\n")
	width := 0
	for _, item := range t.Items {
		width = max(width, len(item.Kind))
	}
	for _, item := range t.Items {
		fmt.Fprintf(&b, "  %-*s  %s\n", width, item.Kind, oneLine(item.Summary))
		switch {
		case item.deferred:
			fmt.Fprintf(&b, "  %*s  checked; its examples run after your yes\n", width, "")
		case item.Kind == pluginKind:
			fmt.Fprintf(&b, "  %*s  checked; examples passed: %d\n", width, "", item.passed)
		case isSlashCommand(item.Kind):
			_, commands, _ := strings.Cut(item.content, "\n\n")
			b.WriteString(app.Quoted("    ", commands))
		default:
			b.WriteString(app.Quoted("    ", item.content))
		}
	}
	if len(t.servers) > 0 {
		b.WriteString("\nMCP servers are not confined: they run with all your rights, and were not started for this check.\n")
	}
	for _, name := range slices.Sorted(maps.Keys(t.Defaults)) {
		fmt.Fprintf(&b, "\nSetting: %s (change it with --set)\n", oneLine(name+"="+cmp.Or(t.Settings[name], t.Defaults[name])))
	}
	if len(t.LeftOut) > 0 {
		fmt.Fprintf(&b, "\nLeft out: %s\n", oneLine(strings.Join(t.LeftOut, ", ")))
	}
	return b.String()
}

// Diff compares the installed files of old, as they are now, with those of p. It is safe
// to print.
func (s Scope) Diff(old Record, p *Pack) string {
	var b strings.Builder
	for _, name := range allKeys(old.Files, p.files) {
		now, _ := s.readFile(name) // one that is gone is shown as new
		switch next := p.files[name].data; {
		case bytes.Equal(now, next):
		case bytes.IndexByte(now, 0) >= 0 || bytes.IndexByte(next, 0) >= 0:
			fmt.Fprintf(&b, "The binary file %s changes.\n", name)
		default:
			b.WriteString(udiff.Unified("a/"+name, "b/"+name, string(now), string(next)))
		}
	}
	servers, _ := s.servers() // Clashes reports a broken file
	for _, name := range allKeys(old.Servers, p.servers) {
		label := config.ServerKind + " " + name
		b.WriteString(udiff.Unified(label, label, servers[name], p.servers[name]))
	}
	return app.Quoted("    ", b.String())
}

func allKeys[A, B any](a map[string]A, b map[string]B) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}

func oneLine(text string) string { return strings.ReplaceAll(termtext.Reveal(text), "\n", " ") }
