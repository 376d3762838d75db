package lower_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/mentask-go/mentask/forge/internal/randprog"
)

var (
	programs  = flag.Uint64("programs", 8, "how many random programs to compare with the compiler")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first random program")
)

// For a long run, keeping the programs: go test -run Random -programs 500 -artifacts
func TestRandomProgramsAgreeWithTheCompiler(t *testing.T) {
	plugins := map[string]string{}
	for i := range *programs {
		name := fmt.Sprint("seed", *firstSeed+i)
		plugins[name] = randprog.Generate(name, *firstSeed+i)
		if err := os.WriteFile(filepath.Join(t.ArtifactDir(), name+".go"), []byte(plugins[name]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	agree(t, plugins)
}
