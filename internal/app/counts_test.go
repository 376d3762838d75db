package app

import (
	"maps"
	"slices"
	"testing"

	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/policy/mcpnames"
)

func TestForgettingAServersCounts(t *testing.T) {
	dirs := scratchDirs(t)
	putFiles(t, dirs.Config, map[string]string{"mcp.json": `{"mcpServers": {"x_y": {"command": "cat"}}}`})
	w := openWorkspace(t, dirs, config.Flags{})
	// The server x.y would have the prefix of x_y, so it gets another.
	for _, prefix := range mcpnames.Prefixes([]string{"plain", "a.b", "x.y", "x_y"}) {
		w.store.CountCall(prefix+"echo", false, 0)
	}
	if err := w.ForgetCounts(nil, []string{"plain", "a.b", "x.y"}, false); err != nil {
		t.Fatal(err)
	}
	counts, err := w.store.ToolCounts(t.Context())
	if left := slices.Sorted(maps.Keys(counts)); err != nil || !slices.Equal(left, []string{"mcp__x_y__echo"}) {
		t.Errorf("left: %q, %v", left, err)
	}
}
