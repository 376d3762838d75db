package files

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/tools"
)

func TestASearchFindsANameWithBrackets(t *testing.T) {
	b := newBench(t, map[string]string{"app/[id]/page.tsx": "needle", "app/other/page.tsx": "needle"})
	for name, arguments := range map[string]string{
		"glob_find":   `{"pattern":"app/[id]/*.tsx"}`,
		"grep_search": `{"pattern":"needle","glob":"app/[id]/**"}`,
	} {
		res := b.registry.Call(t.Context(), tools.Call{Name: name, Arguments: json.RawMessage(arguments)})
		if !strings.Contains(res.Content, "app/[id]/page.tsx") || strings.Contains(res.Content, "other") {
			t.Errorf("%s: %s", name, res.Content)
		}
	}
}
