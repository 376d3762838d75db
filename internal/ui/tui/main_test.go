package tui_test

import (
	"context"
	"flag"
	"fmt"
	"image/color"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"github.com/mentask-go/mentask/forge"
	"github.com/mentask-go/mentask/internal/cli"
	"github.com/mentask-go/mentask/internal/provider/modeltest"
	"github.com/mentask-go/mentask/internal/ui/tui/inline"
	"github.com/mentask-go/mentask/internal/ui/tui/screen"
	"github.com/mentask-go/mentask/internal/ui/tui/termtest"
	"github.com/mentask-go/mentask/internal/ui/tui/transcript"
)

var update = flag.Bool("update", false, "rewrite the golden screens in testdata")

// TestMain is also the program under test, when it is started under that name.
func TestMain(m *testing.M) {
	forge.WorkerMain()
	switch os.Args[0] {
	case "mentask":
		os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
	case "crash":
		crash(os.Args[1])
	}
	if os.Args[len(os.Args)-1] == "serve-greeter" {
		serveGreeter()
		return
	}
	os.Exit(m.Run())
}

// crash panics at the first input, in the session or while drawing.
func crash(where string) {
	s := inline.New(inline.Options{In: os.Stdin, Out: os.Stdout, Environ: os.Environ(), History: func() []string { return nil }})
	fmt.Println(s.Run(context.Background(), func(ctx context.Context) error {
		s.Update(func(st *screen.Status) { st.Activity = "Working" })
		<-s.Inputs()
		if where == "drawing" {
			s.Show(func(*transcript.Transcript) { panic("boom") })
			<-ctx.Done()
			return nil
		}
		panic("boom")
	}))
	os.Exit(1)
}

// The keys that have no letter.
const (
	enter, esc, tab, backspace = "\r", "\x1b", "\t", "\x7f"
	up, down, left, shiftTab   = "\x1b[A", "\x1b[B", "\x1b[D", "\x1b[Z"
)

func ctrl(letter byte) string { return string(letter & 0x1f) }

func bracketed(text string) string { return "\x1b[200~" + text + "\x1b[201~" }

// idle and asking are on screen only at an empty prompt and at an approval.
const idle, asking = "❯ ask, or", "n  no, or say"

// user has a home, a workspace and a scripted model, and sits at a terminal.
type user struct {
	testing.TB
	*termtest.Terminal
	model           *modeltest.Server
	home, workspace string
	env             []string
	columns, rows   int
	background      color.Color
}

func newUser(t testing.TB, script string) *user {
	if t, ok := t.(*testing.T); ok {
		t.Parallel()
	}
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	u := &user{TB: t, home: home, workspace: filepath.Join(home, "ws"), columns: 80, rows: 24, background: color.Black}
	u.model = modeltest.Start()
	t.Cleanup(func() {
		u.model.Close()
		if err := u.model.Err(); err != nil && !t.Failed() {
			t.Error("the model:", err)
		}
	})
	u.script(script)
	u.env = []string{
		"HOME=" + home, "PATH=/usr/bin:/bin", "TERM=xterm-256color", "GORACE=atexit_sleep_ms=0",
		"MENTASK_MODEL=compat:test", "MENTASK_BASE_URL=" + u.model.URL,
		"DBUS_SESSION_BUS_ADDRESS=unix:path=" + filepath.Join(home, "no-keyring"),
	}
	u.write(".git/HEAD", "ref: refs/heads/main\n")
	return u
}

func (u *user) script(script string) {
	u.Helper()
	replies, err := modeltest.Parse(script, "testdata")
	u.must(err)
	u.model.Add(replies...)
}

func (u *user) must(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func (u *user) write(name, text string) {
	u.Helper()
	path := filepath.Join(u.workspace, name)
	u.must(os.MkdirAll(filepath.Dir(path), 0o777))
	u.must(os.WriteFile(path, []byte(text), 0o666))
}

func (u *user) configure(text string) { u.write("../.config/mentask/config.toml", text) }

// holds checks a file's text, which is "" if it is missing.
func (u *user) holds(name, want string) {
	u.Helper()
	if got, _ := os.ReadFile(filepath.Join(u.workspace, name)); string(got) != want {
		u.Fatalf("%s holds %q, want %q", name, got, want)
	}
}

func (u *user) command(args ...string) *exec.Cmd {
	self, err := os.Executable()
	u.must(err)
	return &exec.Cmd{Path: self, Args: args, Dir: u.workspace, Env: u.env}
}

func (u *user) launch(cmd *exec.Cmd) {
	u.Helper()
	terminal, err := termtest.Start(cmd, u.columns, u.rows, u.background)
	u.must(err)
	u.Terminal = terminal
	u.Cleanup(terminal.Close)
}

// start runs mentask and waits for its status line.
func (u *user) start(args ...string) *exec.Cmd {
	u.Helper()
	cmd := u.command(append([]string{"mentask"}, args...)...)
	u.launch(cmd)
	u.sees("❯", "test")
	return cmd
}

// sees waits until the texts are on the screen or in the scrollback, in this order.
func (u *user) sees(texts ...string) termtest.Screen {
	u.Helper()
	return u.until(fmt.Sprintf("%q", texts), func(s termtest.Screen) bool {
		rest, found := s.Text+"\n", true
		for i := 0; found && i < len(texts); i++ {
			_, rest, found = strings.Cut(rest, texts[i])
		}
		return found
	})
}

func (u *user) until(what string, ok func(termtest.Screen) bool) termtest.Screen {
	u.Helper()
	s, err := u.Wait(ok)
	if err != nil {
		u.Fatalf("%s: %v", what, err)
	}
	return s
}

// says submits text and waits for it to be echoed, for the outcome, and for the
// prompt after that.
func (u *user) says(text string, outcome ...string) termtest.Screen {
	u.Helper()
	before, _ := u.Wait(func(termtest.Screen) bool { return true })
	var texts []string
	for range strings.Count(before.Text, "❯ "+text+"\n") + 1 {
		texts = append(texts, "❯ "+text+"\n")
	}
	u.Type(text + enter)
	return u.sees(append(append(texts, outcome...), idle)...)
}

// leaves checks the exit code, and that the terminal is as it was found.
func (u *user) leaves(want int) termtest.Screen {
	u.Helper()
	code, s, err := u.Exit()
	u.must(err)
	if code != want {
		u.Errorf("exit code %d, want %d:\n%s", code, want, s.Text)
	}
	if !u.Cooked() {
		u.Error("the terminal was left in raw mode")
	}
	for mode, set := range s.Modes {
		if usual := mode == ansi.ModeTextCursorEnable || mode == ansi.ModeAutoWrap; set != usual {
			u.Errorf("mode %v was left at %v", mode, set)
		}
	}
	return s
}

// golden waits for the screen in testdata/name.screen. What differs from run to
// run is masked, and so is the banner, which has the version.
func (u *user) golden(name string) {
	u.Helper()
	varying := regexp.MustCompile(`(?m)^mentask .* · .*\n| +[\d.]+ ms|  [\d.]+m?s$| · \d+%( context)?`)
	mask := func(s termtest.Screen) string { return varying.ReplaceAllString(s.Text, "") + "\n" }
	path := filepath.Join("testdata", name+".screen")
	if *update {
		u.must(os.WriteFile(path, []byte(mask(u.sees())), 0o666))
	}
	want, err := os.ReadFile(path)
	u.must(err)
	u.until("want:\n"+string(want), func(s termtest.Screen) bool { return mask(s) == string(want) })
}
