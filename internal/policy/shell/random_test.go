package shell

import (
	"math/rand/v2"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// randomLine joins tokens, with a space after about half of them.
func randomLine(rng *rand.Rand, tokens []string) string {
	var b strings.Builder
	for range 2 + rng.IntN(7) {
		b.WriteString(tokens[rng.IntN(len(tokens))])
		b.WriteString(" "[:rng.IntN(2)])
	}
	return b.String()
}

func TestRandomLinesDoNotCrashTheReader(t *testing.T) {
	tokens := strings.Fields(`a = "" '' " ' $ ${ } { , .. ( ) (( )) $( $(( [ ] [[ ]] < > >& << <<< <( & && | ; ;; * ~ / \ # ! @( : - -- -c -m -I -S -C -exec {} +
		if then fi for in do done case esac function time coproc let export cd sh env xargs find git checkout sed python go run cp sudo trap eval flock npx .`)
	rng, dir := rand.New(rand.NewPCG(1, 2)), t.TempDir()
	for range 20_000 {
		line := randomLine(rng, append(tokens, "\n"))
		func() {
			defer func() {
				if p := recover(); p != nil {
					t.Fatalf("%q: %v", line, p)
				}
			}()
			_, _ = read(line, dir, dir) // most are no valid line
		}()
	}
}

// Of the lines in which the reader is sure that mark does not run, bash must run it in none.
func TestNoCommandEscapesTheReader(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip("bash is not installed")
	}
	tokens := []string{
		"mark", "mark", "mark", "echo", "x", "x=", "$x", "'", `"`, `\`, "`", "$(", "(", ")", "{", "}", "${x:-", ",", "#", ";", "|", "&&", "\n",
		"eval", "command", "builtin", "time", "!", "--", "-p", "<<E\n", "\nE\n", "<<<", "$((", "))", "[[", "]]", "\\\n", "$'",
	}
	rng, dir := rand.New(rand.NewPCG(3, 4)), t.TempDir()
	lines := []string{"mark"} // this one shows that a run is noticed
	for len(lines) < 600 {
		line := randomLine(rng, tokens)
		parts, err := Read(line, dir, dir)
		if err == nil && strings.Contains(line, "mark") && !slices.ContainsFunc(parts, mayMark) {
			lines = append(lines, line)
		}
	}
	script := "exec 3>&1 >/dev/null 2>&1; PATH=; mark() { echo $n >&3; }\n"
	for i, line := range lines {
		script += "n=" + strconv.Itoa(i) + "; (eval " + Join([]string{line}) + ") </dev/null\n"
	}
	cmd := exec.Command(bash)
	cmd.Dir, cmd.Env, cmd.Stdin = dir, []string{}, strings.NewReader(script+"true")
	out, err := cmd.Output()
	ran := strings.Fields(string(out))
	if err != nil || len(ran) == 0 || ran[0] != "0" {
		t.Fatalf("the script did not work: %q, %v", out, err)
	}
	for _, n := range ran[1:] {
		i, _ := strconv.Atoi(n)
		t.Errorf("bash runs mark in %q", lines[i])
	}
}

func mayMark(p Part) bool {
	return slices.Contains(p.Beginnings, "") ||
		slices.ContainsFunc(p.Spellings, func(s string) bool { return strings.HasPrefix(s+" ", "mark ") })
}
