package cli

import (
	"strings"
	"testing"
)

func useScratchHome(t *testing.T) {
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"} {
		t.Setenv(name, t.TempDir())
	}
	t.Setenv("MENTASK_AGENT", "")
}

func TestAnEmptyProviderIsRefused(t *testing.T) {
	useScratchHome(t)
	for _, args := range [][]string{{"auth", "login", "", "--file"}, {"auth", "logout", ""}, {"models", ""}} {
		var output strings.Builder
		code := Main(append(args, "-C", t.TempDir()), strings.NewReader("fake-otter-4417\n"), &output, &output)
		if code != exitUsage || !strings.Contains(output.String(), `"" is not a provider`) {
			t.Errorf("%q: exit code %d, %s", args, code, &output)
		}
	}
}
