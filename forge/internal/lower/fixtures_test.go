package lower_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/forge/internal/interpret"
	"github.com/mentask-go/mentask/forge/internal/lower"
)

func fixtures(t testing.TB, pattern string) map[string]string {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("nothing matches %s: %v", pattern, err)
	}
	all := map[string]string{}
	for _, path := range paths {
		src, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		all[strings.TrimSuffix(filepath.Base(path), ".go")] = string(src)
	}
	return all
}

// A fixture in testdata/run is named for the pass that it tries. It has funcs
// named case..., which report with say and may panic.
const harness = `
var lines []string
var current string

func say(values ...any) { lines = append(lines, current+": "+harnessFmt.Sprintln(values...)) }

func try(f func()) {
	defer func() {
		if r := recover(); r != nil {
			say("panic:", r)
		}
	}()
	f()
}

func Run(harnessContext.Context, struct{}) ([]string, error) {
	%s
	return lines, nil
}
`

func withHarness(name, src string) string {
	var calls strings.Builder
	for _, m := range regexp.MustCompile(`(?m)^func (case\w+)\(\)`).FindAllStringSubmatch(src, -1) {
		fmt.Fprintf(&calls, "current = %[1]q; try(%[1]s)\n", m[1])
	}
	clause := "package fixture_" + name + `; import (harnessContext "context"; harnessFmt "fmt")`
	return strings.Replace(src, "package fixture", clause, 1) + fmt.Sprintf(harness, &calls)
}

func TestFixturesAgreeWithTheCompiler(t *testing.T) {
	plugins := map[string]string{}
	for name, src := range fixtures(t, "testdata/run/*.go") {
		plugins["fixture_"+name] = withHarness(name, src)
	}
	agree(t, plugins)
}

// expectError checks err against the fixture's comment "// want TEXT", which
// stands on the line that the error must name.
func expectError(t *testing.T, src string, err error) {
	t.Helper()
	before, after, found := strings.Cut(src, "// want ")
	if !found {
		t.Fatal("the fixture wants nothing")
	}
	text, _, _ := strings.Cut(after, "\n")
	where := fmt.Sprintf("tool.go:%d:", strings.Count(before, "\n")+1)
	if !strings.HasPrefix(err.Error(), where) || !strings.Contains(err.Error(), text) {
		t.Errorf("got %q, want %q at %s", err, text, where)
	}
}

func TestRefusals(t *testing.T) {
	for name, src := range fixtures(t, "testdata/refuse/*.go") {
		t.Run(name, func(t *testing.T) {
			_, err := lower.Lower("tool.go", []byte(src))
			if refusal, ok := errors.AsType[*lower.Unsupported](err); !ok || refusal.Instead == "" {
				t.Fatalf("got %v, want a refusal with advice", err)
			}
			expectError(t, src, err)
		})
	}
}

func TestPanicsNameTheAuthorsLine(t *testing.T) {
	for name, src := range fixtures(t, "testdata/panic/*.go") {
		t.Run(name, func(t *testing.T) {
			_, err := interpreted(t, src, "3")
			if _, ok := errors.AsType[*interpret.PanicError](err); !ok {
				t.Fatalf("got %v, want a panic", err)
			}
			expectError(t, src, err)
		})
	}
}

// Most code stands outside any loop, and so would never be inlined or made into steps.
func TestEverythingAsIfInALoop(t *testing.T) {
	// It takes a process of its own, as a plugin may register its types with package gob.
	const inChild = "LOWER_TEST_AS_IF_IN_A_LOOP"
	if os.Getenv(inChild) == "" {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), inChild+"=1")
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, out)
		}
		return
	}
	lower.TreatAllAsLoops(t)
	t.Run("corpus", TestCorpus)
	t.Run("fixtures", TestFixturesAgreeWithTheCompiler)
	t.Run("panics", TestPanicsNameTheAuthorsLine)
	t.Run("random", TestRandomProgramsAgreeWithTheCompiler)
}
