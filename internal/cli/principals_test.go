package cli

import (
	"strings"
	"testing"
)

func TestARemovedPrincipalReturnsOnlyByFlag(t *testing.T) {
	useScratchHome(t)
	dir := t.TempDir()
	for _, step := range []struct {
		args  string
		fails bool
	}{{"add ann", false}, {"remove ann", false}, {"add Ann", true}, {"add ann --returning", false}} {
		var output strings.Builder
		code := Main(append(strings.Fields("principals "+step.args), "-C", dir), strings.NewReader(""), &output, &output)
		if failed := code != 0; failed != step.fails {
			t.Errorf("%s: exit code %d, %s", step.args, code, &output)
		}
	}
}
