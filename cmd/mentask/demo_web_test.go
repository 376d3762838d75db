package main

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestTheWebDemoServesWithNoKeyAndLeavesNothing(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	home := t.TempDir()
	cmd := exec.CommandContext(t.Context(), "mentask", "demo", "--web", "--json")
	cmd.Dir, cmd.Env = home, []string{"HOME=" + home, "TMPDIR=" + home}
	out, err := cmd.StdoutPipe()
	must(err)
	must(cmd.Start())
	var served struct{ URL, Link string }
	must(json.NewDecoder(out).Decode(&served))
	jar, err := cookiejar.New(nil)
	must(err)
	browser := http.Client{Jar: jar}
	for _, visit := range [][2]string{
		{served.Link, "/page/main.js"},
		{served.URL + "/api/v1/me", "Forge a tool"},
		{served.URL + "/api/v1/routines", `"status":"accepted"`},
	} {
		res, err := browser.Get(visit[0])
		must(err)
		body, _ := io.ReadAll(res.Body)
		if res.Body.Close(); !strings.Contains(string(body), visit[1]) {
			t.Errorf("%s: %s", visit[0], body)
		}
	}
	must(cmd.Process.Signal(os.Interrupt))
	_ = cmd.Wait() // an interrupt has its own exit code
	if left, _ := os.ReadDir(home); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
}
