package forge_test

import (
	"bufio"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

// race has four agents forge one name, once all have been let through by their gates.
func race(a *agent, factor func(i int) int) (results [4]tools.Result) {
	var asked, done sync.WaitGroup
	asked.Add(len(results))
	for i := range results {
		other := a.restart()
		other.gate.SetMode(trust.Manual)
		other.gate.SetAsker(func(context.Context, trust.Question) (trust.Answer, error) {
			asked.Done()
			asked.Wait()
			return trust.Answer{Allow: true}, nil
		})
		done.Go(func() {
			results[i] = other.forge("scale", times("scale", factor(i)), fmt.Sprintf(`[{"input": {"n": %d}, "want": %d}]`, i+1, (i+1)*factor(i)))
		})
	}
	done.Wait()
	return results
}

func TestOfAgentsThatDisagreeOneSaves(t *testing.T) {
	a := newAgent(t)
	winners := 0
	for i, res := range race(a, func(i int) int { return i + 2 }) {
		if res.IsError {
			a.fails(res, "earlier example 1 failed", "Nothing was saved")
			continue
		}
		winners++
		a.gives(a.call("scale", `{"n": 1}`), fmt.Sprint(i+2))
	}
	if winners != 1 {
		t.Errorf("%d were told that theirs was saved", winners)
	}
}

func TestAgentsThatAgreeKeepEachOthersExamples(t *testing.T) {
	a := newAgent(t)
	race(a, func(int) int { return 2 })
	a.ok(a.forge("scale", times("scale", 2), `[]`), "examples passed: 4")
}

func TestAKillLeavesOneVersionWhole(t *testing.T) {
	const inChild = "MENTASK_TEST_SAVING_IN"
	if root := os.Getenv(inChild); root != "" {
		a := openAgent(t, paths.Under(root), nil)
		fmt.Println("saving")
		for i := range 100_000 {
			_, err := a.Rollback("carrier", 1+i%2)
			must(t, err)
		}
	}
	const folder = ".mentask/plugins/carrier/"
	a := newAgent(t)
	a.ok(a.forgeCarrier("a", map[string]string{"a": "one"}))
	a.ok(a.forgeCarrier("b", map[string]string{"b": "two"}))
	a.write(folder+"notes/mine.md", "mine")
	random := rand.New(rand.NewPCG(1, 2))
	for range 12 {
		cmd := exec.Command(os.Args[0], "-test.run", "^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), inChild+"="+strings.TrimSuffix(a.dirs.Home, "/home"))
		out, err := cmd.StdoutPipe()
		must(t, err)
		must(t, cmd.Start())
		line, _ := bufio.NewReader(out).ReadString('\n')
		time.Sleep(time.Duration(random.IntN(40_000)) * time.Microsecond)
		must(t, cmd.Process.Kill())
		if err := cmd.Wait(); line != "saving\n" || !strings.Contains(fmt.Sprint(err), "killed") {
			t.Fatalf("the child said %q and ended with %v", line, err)
		}
		if history, err := a.History("carrier"); err != nil || len(history) != 2 || history[0].Status+history[1].Status == "" {
			t.Fatalf("what is in place is neither version: %+v, %v", history, err)
		}
		a.holds(folder+"notes/mine.md", "mine")
	}
	a.ok(a.forgeCarrier("c", map[string]string{"c": "three"}))
	if left, _ := os.ReadDir(a.dirs.Project("plugins")); len(left) != 1 {
		t.Errorf("the next save left %v", left)
	}
}
