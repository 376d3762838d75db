package lower_test

import (
	"encoding/json"
	"errors"
	"go/build"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/forge/internal/lower"
)

// corpus matches the folders of model-written plugins, each with an input.json
// and the want.json that the compiler gives. One that the interpreter must refuse
// also has a refused.txt, with part of the message.
const corpus = "../../testdata/*/*/want.json"

func corpusFolders(t testing.TB) []string {
	t.Helper()
	paths, err := filepath.Glob(corpus)
	if err != nil || len(paths) == 0 {
		t.Fatalf("nothing matches %s: %v", corpus, err)
	}
	for i, path := range paths {
		paths[i] = filepath.Dir(path)
	}
	return paths
}

func readFile(t testing.TB, dir, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// wanted returns the compiler's result. Where a release of Go changed the
// library's answer, a file such as want.go1.27.json holds it from then on.
func wanted(t *testing.T, dir string) string {
	t.Helper()
	name := "want.json"
	for _, release := range build.Default.ReleaseTags {
		if _, err := os.Stat(filepath.Join(dir, "want."+release+".json")); err == nil {
			name = "want." + release + ".json"
		}
	}
	return readFile(t, dir, name)
}

func expectRefusal(t *testing.T, reason string, err error) {
	t.Helper()
	if _, refused := errors.AsType[*lower.Unsupported](err); !refused || reason == "" || !strings.Contains(err.Error(), reason) {
		t.Errorf("got %v, want a refusal that says %q", err, reason)
	}
}

func TestCorpus(t *testing.T) {
	for _, dir := range corpusFolders(t) {
		t.Run(filepath.Base(filepath.Dir(dir))+"/"+filepath.Base(dir), func(t *testing.T) {
			out, err := interpreted(t, readFile(t, dir, "tool.go"), readFile(t, dir, "input.json"))
			if reason, readErr := os.ReadFile(filepath.Join(dir, "refused.txt")); readErr == nil {
				expectRefusal(t, strings.TrimSpace(string(reason)), err)
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			var got, want any
			if err := json.Unmarshal(out, &got); err != nil {
				t.Fatal(err)
			}
			if err := json.Unmarshal([]byte(wanted(t, dir)), &want); err != nil {
				t.Fatal(err)
			}
			if !reflect.DeepEqual(got, want) {
				t.Errorf("got  %s\nwant %s", out, wanted(t, dir))
			}
		})
	}
}

// BenchmarkCorpus reports the mean time from source to a loaded program.
func BenchmarkCorpus(b *testing.B) {
	var sources []string
	for _, dir := range corpusFolders(b) {
		if _, err := os.Stat(filepath.Join(dir, "refused.txt")); err != nil {
			sources = append(sources, readFile(b, dir, "tool.go"))
		}
	}
	start := cpuTime(b)
	for b.Loop() {
		for _, src := range sources {
			// With no input the call ends before Run, and gives its types back.
			_, _ = mustLoad(b, mustLower(b, src)).Call(b.Context(), "Run", nil)
		}
	}
	b.ReportMetric(float64(cpuTime(b)-start)/1e6/float64(b.N*len(sources)), "cpu-ms/plugin")
}
