package check

import (
	"encoding/json"
	"fmt"
	"go/token"
	"go/types"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/mentask-go/mentask/forge/internal/fault"
	"github.com/mentask-go/mentask/forge/internal/stdlib"
)

// completed adds an entry point to a fixture that is about something else,
// without moving its lines.
func completed(src string) []byte {
	if strings.Contains(src, "Input") || strings.Contains(src, "func Run") {
		return []byte(src)
	}
	src = regexp.MustCompile(`(?m)^package \S+`).ReplaceAllString(src, `$0; import ctx "context"`)
	return []byte(src + "\ntype Input struct{}\nfunc Run(ctx.Context, Input) (int, error) { return 0, nil }\n")
}

func TestRefused(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/refused.txtar")
	if err != nil {
		t.Fatal(err)
	}
	var c Checker
	for _, file := range archive.Files {
		lines := strings.Split(string(file.Data), "\n")
		var want []*regexp.Regexp
		for i, line := range lines {
			if code, pattern, ok := strings.Cut(line, " // ERROR "); ok {
				lines[i], want = code, append(want, regexp.MustCompile(fmt.Sprintf(`^%s:%d:\d+: .*%s`, file.Name, i+1, pattern)))
			}
		}
		_, err := c.Check(file.Name, completed(strings.Join(lines, "\n")))
		got := strings.Split(fmt.Sprint(err), "\n")
		if fault.StageOf(err) != fault.Check || !slices.EqualFunc(want, got, (*regexp.Regexp).MatchString) {
			t.Errorf("want %q, got:\n%v", want, err)
		}
	}
}

func mustCheck(t *testing.T, src string) *Spec {
	t.Helper()
	spec, err := new(Checker).Check("tool.go", completed(src))
	if err != nil {
		t.Fatal(err)
	}
	return spec
}

func TestComputingNeedsNoCapability(t *testing.T) {
	spec := mustCheck(t, `// Does nothing,
// at length.
//
//mentask:api 1.3
package p
import ("fmt"; "math/rand/v2"; "net"; "net/http"; "os"; "path/filepath"; "time")
func Screen(width int) {}
var _ = []any{
	os.Stdout.Write, os.ErrNotExist, os.FileMode(0), fmt.Println, rand.Int, time.Now, time.LoadLocation,
	net.ParseCIDR, http.StatusText, http.DetectContentType, filepath.Join,
}`)
	if spec.Description != "Does nothing, at length." || len(spec.Allow)+len(spec.Hooks) > 0 || spec.LeavesState {
		t.Errorf("got %+v", spec)
	}
}

func TestUnconfinedRestrictsImports(t *testing.T) {
	for _, tc := range []struct {
		allow, path string
		ok          bool
	}{
		{"", "syscall", false}, {"write exec net", "syscall", false}, {"", "net", false}, {"", "net/http", false}, {"net", "net/http", true},
		{"", "net/url", true}, {"read", "os/exec", false}, {"exec", "os/exec", true},
	} {
		c := Checker{Unconfined: true}
		_, err := c.Check("tool.go", completed(fmt.Sprintf("//mentask:allow %s\npackage p\nimport _ %q", tc.allow, tc.path)))
		if (err == nil) != tc.ok {
			t.Errorf("%s with %q: %v", tc.path, tc.allow, err)
		}
	}
}

func TestSchema(t *testing.T) {
	spec := mustCheck(t, strings.ReplaceAll(`package p
import ("context"; "encoding/json"; "net/netip"; "time")
type Page struct {
	Limit int 'json:"limit,omitzero"'
	Name  bool 'json:"name"' // hidden by the outer one
}
type Node struct {
	Value *float64 'json:"value"'
	Kids  []Node 'json:"kids,omitempty"'
}
type Input struct {
	// who it is
	// for
	Name string 'json:"name"'
	Page
	Count  *int // how many
	ID     int64 'json:"id,string"'
	When   time.Time 'json:"when,omitempty"'
	Addr   netip.Addr 'json:"addr,omitempty"'
	Raw    json.RawMessage 'json:"raw,omitempty"'
	Tags   map[string]any 'json:"tags,omitempty"'
	Data   []byte 'json:"data,omitempty"'
	Tree   Node 'json:"tree,omitempty"'
	hidden int
	Skip   int 'json:"-"'
}
func Run(context.Context, Input) (int, error) { return 0, nil }`, "'", "`"))
	want := `{"type":"object","properties":{"name":{"type":"string","description":"who it is for"},"Count":{"type":"integer","description":"how many"},` +
		`"id":{"type":"string"},"when":{"type":"string","format":"date-time"},"addr":{"type":"string"},"raw":{"description":"any JSON"},` +
		`"tags":{"type":"object","additionalProperties":{"description":"any JSON"}},"data":{"type":"string","contentEncoding":"base64"},` +
		`"tree":{"type":"object","properties":{"value":{"type":["number","null"]},"kids":{"type":"array","items":{"description":"any JSON"}}}},` +
		`"limit":{"type":"integer"}},"required":["name","id"]}`
	if spec.Schema != want {
		t.Errorf("got  %s\nwant %s", spec.Schema, want)
	}
}

func TestNestedTypesCannotMultiply(t *testing.T) {
	src := "package p\nimport \"context\"\ntype Input struct{ A, B *T0 }\nfunc Run(context.Context, Input) (int, error) { return 0, nil }\ntype T60 int\n"
	for i := range 60 {
		src += fmt.Sprintf("type T%d struct{ A, B *T%d }\n", i, i+1)
	}
	if _, err := new(Checker).Check("tool.go", []byte(src)); !strings.Contains(fmt.Sprint(err), "json.RawMessage") {
		t.Errorf("got %v", err)
	}
}

func TestConstantsCannotMultiply(t *testing.T) {
	for seed, want := range map[string]string{`"ab"`: "constant grows past 16 MB", `string('a')`: "constant grows past 16 MB", `1`: "<nil>"} {
		src := "package p\nconst c0 = " + seed + "\nvar _ = c50 == c0\n"
		for i := range 50 {
			src += fmt.Sprintf("const c%d = c%d + (c%[2]d)\n", i+1, i)
		}
		if _, err := new(Checker).Check("tool.go", completed(src)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("from %s: %v", seed, err)
		}
	}
}

func TestACheckThatTakesTooLongIsGivenUp(t *testing.T) {
	// Comparing the two takes a step for each of their million leaves.
	src := "package p\ntype A0 = int\ntype B0 = int\nvar _ *A20 = (*B20)(nil)\n"
	for i := range 20 {
		src += fmt.Sprintf("type A%d = func(A%d, A%[2]d)\ntype B%[1]d = func(B%[2]d, B%[2]d)\n", i+1, i)
	}
	c := Checker{timeout: time.Nanosecond}
	if _, err := c.Check("tool.go", completed(src)); !strings.Contains(fmt.Sprint(err), "did not finish") {
		t.Errorf("got %v", err)
	}
	c.timeout = 0
	if _, err := c.Check("tool.go", completed("package p")); err != nil {
		t.Errorf("the next check: %v", err)
	}
}

// A misspelt name in the table would quietly ask for nothing.
func TestEverySymbolInTheTableExists(t *testing.T) {
	importer := stdlib.Importer(token.NewFileSet())
	for importPath, rules := range symbolRules() {
		pkg, err := importer.Import(importPath)
		if err != nil {
			t.Fatal(err)
		}
		names := pkg.Scope().Names()
		for _, name := range pkg.Scope().Names() {
			if named, ok := pkg.Scope().Lookup(name).Type().(*types.Named); ok {
				for m := range named.Methods() {
					names = append(names, name+"."+m.Name())
				}
			}
		}
		for _, r := range rules {
			found := slices.ContainsFunc(names, func(name string) bool { ok, _ := path.Match(r.pattern, name); return ok })
			if !found && (importPath != "syscall" || runtime.GOOS == "linux") {
				t.Errorf("%s has no %s", importPath, r.pattern)
			}
		}
	}
}

func corpus(t testing.TB) []string {
	files, _ := filepath.Glob("../../testdata/corpus/*/tool.go")
	if len(files) == 0 {
		t.Fatal("no corpus")
	}
	return files
}

func read(t testing.TB, file string) []byte {
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestCorpusPasses(t *testing.T) {
	var c Checker
	for _, file := range corpus(t) {
		spec, err := c.Check(file, read(t, file))
		if err == nil {
			err = spec.CheckInput(read(t, filepath.Join(filepath.Dir(file), "input.json")))
		}
		if err != nil {
			t.Errorf("%s: %v", file, err)
		}
	}
}

func FuzzCheck(f *testing.F) {
	for _, file := range corpus(f)[:20] {
		f.Add(read(f, file))
	}
	for _, file := range txtar.Parse(read(f, "testdata/refused.txtar")).Files {
		f.Add(completed(string(file.Data)))
	}
	var c Checker
	f.Fuzz(func(t *testing.T, src []byte) {
		spec, err := c.Check("tool.go", src)
		switch stage := fault.StageOf(err); {
		case err == nil && spec.IsTool() && !json.Valid([]byte(spec.Schema)):
			t.Errorf("the schema is %s", spec.Schema)
		case err != nil && (stage != fault.Parse && stage != fault.Check || strings.Contains(err.Error(), "the type checker failed")):
			t.Error(err)
		}
	})
}
