package tools_test

import (
	"encoding/json"
	"testing"

	"github.com/mentask-go/mentask/tools"
)

func TestOnlyDelegatesThatReadRunSideBySide(t *testing.T) {
	r := tools.NewRegistry(tools.Options{})
	r.Set("test", []tools.Tool{{Name: "delegate", Kind: "delegate", Parallel: true}}, nil)
	for args, want := range map[string]bool{`{}`: true, `{"kind":"explore"}`: true, `{"kind":"general"}`: false, `{"kind":"verify"}`: false} {
		if got := r.Parallel("delegate", json.RawMessage(args)); got != want {
			t.Errorf("%s: side by side = %v", args, got)
		}
	}
}
