package mcpnames

import (
	"maps"
	"regexp"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestUsualNamesAreKept(t *testing.T) {
	prefix := Prefixes([]string{"my-server", "my.server", "my_server"})
	got := Tools(prefix["my_server"], []string{"get.item", "get_item", "list-all"})
	if prefix["my-server"] != "mcp__my-server__" || got["get_item"] != "mcp__my_server__get_item" || got["list-all"] != "mcp__my_server__list-all" {
		t.Errorf("got %v and %v", prefix, got)
	}
}

func TestNamesAreLegalUniqueAndStable(t *testing.T) {
	legal := regexp.MustCompile(`^mcp__[A-Za-z0-9_-]{4,59}$`)
	list := rapid.SliceOfNDistinct(rapid.StringMatching(`(a{45})?(a{20})?[ab_.é]{0,4}`), 1, 8, rapid.ID)
	rapid.Check(t, func(t *rapid.T) {
		servers, tools, seen := list.Draw(t, "servers"), list.Draw(t, "tools"), map[string]bool{}
		for _, prefix := range Prefixes(servers) {
			full := Tools(prefix, tools)
			for _, name := range full {
				if !legal.MatchString(name) || seen[name] {
					t.Fatalf("%q is illegal or taken", name)
				}
				seen[name] = true
			}
			if slices.Reverse(tools); !maps.Equal(full, Tools(prefix, tools)) {
				t.Fatal("the order of the list changed a name")
			}
		}
	})
}
