package lower_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/forge/internal/lower"
	"github.com/mentask-go/mentask/forge/internal/randprog"
	"github.com/mentask-go/mentask/internal/limits"
)

// FuzzLower checks that whatever is valid Go is lowered, or refused on purpose.
func FuzzLower(f *testing.F) {
	f.Add(trivial)
	for _, pattern := range []string{"testdata/panic/*.go", "testdata/refuse/*.go", "testdata/speed/*.go"} {
		for _, src := range fixtures(f, pattern) {
			f.Add(src)
		}
	}
	f.Fuzz(func(t *testing.T, src string) {
		_, err := lower.Lower("tool.go", []byte(src))
		if refusal, ok := errors.AsType[*lower.Unsupported](err); ok && strings.Contains(refusal.What, "could not translate") {
			t.Fatal(err)
		}
	})
}

// FuzzRandomPrograms checks that Yaegi accepts and runs whatever is lowered.
func FuzzRandomPrograms(f *testing.F) {
	f.Add(uint64(0))
	f.Fuzz(func(t *testing.T, seed uint64) {
		if _, err := interpreted(t, randprog.Generate("random", seed), "{}"); err != nil {
			t.Fatal(err)
		}
	})
}

func TestInvalidGoIsNotARefusal(t *testing.T) {
	for _, src := range []string{"", "package p; func", "package p; var x int = y", `package p; import "unsafe"; var _ unsafe.Pointer`} {
		_, err := lower.Lower("tool.go", []byte(src))
		if _, refused := errors.AsType[*lower.Unsupported](err); refused || err == nil || !strings.HasPrefix(err.Error(), "tool.go:1:") {
			t.Errorf("%q: got %v, want an error with a position", src, err)
		}
	}
}

func TestLimits(t *testing.T) {
	plugin := func(decls, body string) string {
		return fmt.Sprintf("package p; import \"context\"\n%s\nfunc Run(_ context.Context, n int) (int, error) { %s; return n, nil }", decls, body)
	}
	params := func(n int) string {
		return plugin("func f("+strings.Repeat("int, ", n)+") {}", "defer f("+strings.Repeat("n, ", n)+")")
	}
	branches := func(n int) string { return plugin("", strings.Repeat("if n > 0 { n++ }; ", n)) }
	live := limits.InterpretedLiveValues + 1
	for name, c := range map[string]struct{ src, want string }{
		"most parameters":     {params(limits.InterpretedParams), "1"},
		"too many parameters": {params(limits.InterpretedParams + 1), "group them in a struct"},
		"most branches":       {branches(limits.InterpretedBranches), fmt.Sprint(limits.InterpretedBranches + 1)},
		"too many branches":   {branches(limits.InterpretedBranches + 1), "split it up"},
		"many live values": {
			plugin("func next(p *int) int { *p++; return *p }", "s := []int{"+strings.Repeat("next(&n), ", live)+"}; n = s[0]*1000 + s[len(s)-1]"),
			fmt.Sprint(2000 + live + 1),
		},
	} {
		t.Run(name, func(t *testing.T) {
			out, err := interpreted(t, c.src, "1")
			if refusal, refused := errors.AsType[*lower.Unsupported](err); refused && strings.HasPrefix(refusal.Instead, c.want) {
				return
			}
			if string(out) != c.want {
				t.Errorf("got %s, %v; want %s", out, err, c.want)
			}
		})
	}
}
