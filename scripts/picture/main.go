// Picture draws docs/forge.svg: the screen of the real binary, on a real
// pseudo-terminal, after it has forged a tool and used it. Only the model's
// replies are scripted. From the repository's root:
//
//	go run ./scripts/picture
package main

import (
	"errors"
	"fmt"
	"image/color"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/mentask-go/mentask/internal/provider/modeltest"
	"github.com/mentask-go/mentask/internal/ui/tui/termtest"
)

const (
	columns, rows = 84, 40
	inputs        = "scripts/picture/testdata"
	testLog       = `{"Action":"pass","Test":"TestCart","Elapsed":0.2}
{"Action":"pass","Test":"TestCheckout","Elapsed":12.4}
{"Action":"pass","Test":"TestRefund","Elapsed":3.1}
`
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	script, err := os.ReadFile(filepath.Join(inputs, "model.txt"))
	if err != nil {
		return fmt.Errorf("run this from the repository's root: %w", err)
	}
	replies, err := modeltest.Parse(string(script), inputs)
	if err != nil {
		return err
	}
	model := modeltest.Start(replies...)
	defer model.Close()

	home, err := os.MkdirTemp("", "picture")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	cmd, err := prepare(home, model.URL)
	if err != nil {
		return err
	}
	screen, err := session(cmd)
	if err := errors.Join(err, model.Err()); err != nil {
		return err
	}
	// The first row is the banner, whose version would soon be out of date.
	shown := screen.Lines[2 : strings.Count(screen.Text, "\n")+1]
	return os.WriteFile("docs/forge.svg", []byte(draw(shown)), 0o666)
}

// prepare builds the binary and a workspace under home.
func prepare(home, modelURL string) (*exec.Cmd, error) {
	binary, workspace := filepath.Join(home, "mentask"), filepath.Join(home, "shop")
	if out, err := exec.Command("go", "build", "-o", binary, "./cmd/mentask").CombinedOutput(); err != nil {
		return nil, fmt.Errorf("build: %w\n%s", err, out)
	}
	cmd := exec.Command(binary, "--model", "compat:scripted", "--base-url", modelURL, "--mode", "auto", "--trust")
	cmd.Dir, cmd.Env = workspace, []string{"HOME=" + home, "TERM=xterm-256color"}
	return cmd, errors.Join(os.Mkdir(workspace, 0o777), os.WriteFile(filepath.Join(workspace, "ci.json"), []byte(testLog), 0o666))
}

func session(cmd *exec.Cmd) (screen termtest.Screen, err error) {
	t, err := termtest.Start(cmd, columns, rows, color.Black)
	if err != nil {
		return screen, err
	}
	defer t.Close()
	if screen, err = t.Wait(func(s termtest.Screen) bool { return strings.Contains(s.Text, "scripted") }); err != nil {
		return screen, err
	}
	t.Type("/forge list the slowest tests of a CI log, and try it on ci.json\r")
	return t.Wait(func(s termtest.Screen) bool { return strings.Contains(s.Text, "3.1 s.\n\n❯ ask") })
}
