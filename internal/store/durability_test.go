package store

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/mentask-go/mentask/llm"
)

const writerVariable = "STORE_TEST_WRITER"

// TestMain lets the test binary stand in for an agent: it appends numbered
// steps to one conversation for ever, and prints each number once it is stored.
func TestMain(m *testing.M) {
	path := os.Getenv(writerVariable)
	if path == "" {
		m.Run()
		return
	}
	s, id := must(Open(Options{Path: path})), os.Args[1]
	check(s.Claim(id))
	for n := len(must(s.Load(context.Background(), id))) / 2; ; n++ {
		check(s.Append(context.Background(), id, user(strconv.Itoa(n)), llm.Message{Role: llm.Assistant, Text: strings.Repeat("x", 3000)}))
		must(fmt.Println(n))
	}
}

// runWriter kills a writer after it has reported some steps, calling during
// first, and returns the last step that it reported.
func runWriter(path, id string, steps int, during func()) (last int) {
	cmd := exec.Command(os.Args[0], id)
	cmd.Env, cmd.Stderr = append(os.Environ(), writerVariable+"="+path), os.Stderr
	lines := bufio.NewScanner(must(cmd.StdoutPipe()))
	check(cmd.Start())
	for last = -1; lines.Scan(); {
		last = must(strconv.Atoi(lines.Text()))
		if steps--; steps == 0 {
			during()
			check(cmd.Process.Kill())
		}
	}
	_ = cmd.Wait() // it was killed
	return last
}

func TestEightAgentsKilledAtRandomLoseNoStep(t *testing.T) {
	path := tempPath(t)
	var agents sync.WaitGroup
	reported := make([]int, 8)
	for i := range reported {
		agents.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(i)))
			for range 3 {
				reported[i] = runWriter(path, fmt.Sprint("c", i), 1+random.IntN(20), func() {})
			}
		})
	}
	agents.Wait()
	s := open(t, Options{Path: path, Notify: func(text string) { t.Error(text) }})
	for i, last := range reported {
		msgs := must(s.Load(t.Context(), fmt.Sprint("c", i)))
		if last < 0 || len(msgs)%2 != 0 || len(msgs)/2 <= last {
			t.Fatalf("agent %d reported step %d, and has %d messages", i, last, len(msgs))
		}
		for n := range len(msgs) / 2 {
			if msgs[2*n].Text != strconv.Itoa(n) {
				t.Fatalf("agent %d: step %d is %q", i, n, msgs[2*n].Text)
			}
		}
	}
}

func TestOneWriterUntilItDies(t *testing.T) {
	path := tempPath(t)
	s := open(t, Options{Path: path})
	runWriter(path, "c", 1, func() {
		for _, err := range []error{s.Claim("c"), s.Append(t.Context(), "c", user("x")), s.Delete(t.Context(), "c")} {
			if !errors.Is(err, ErrInUse) || !strings.Contains(err.Error(), "sessions fork c") {
				t.Errorf("while it lives: %v", err)
			}
		}
	})
	check(s.Append(t.Context(), "c", user("mine")))
	s.Release("c")
	check(open(t, Options{Path: path}).Claim("c"))
}

func TestANewerSchemaIsRefusedUntouched(t *testing.T) {
	path := tempPath(t)
	s := open(t, Options{Path: path})
	check(s.conn.execScript(fmt.Sprintf("PRAGMA user_version = %d", version+1)))
	check(s.Close())
	before := must(os.ReadFile(path))
	if _, err := Open(Options{Path: path}); err == nil || !strings.Contains(err.Error(), "newer mentask") || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v", err)
	}
	if !bytes.Equal(before, must(os.ReadFile(path))) {
		t.Error("the file was changed")
	}
}

func TestAFullDiskIsAClearErrorAndLosesNothing(t *testing.T) {
	s := open(t, Options{Path: tempPath(t)})
	check(s.Append(t.Context(), "c", user("one")))
	check(s.conn.execScript("PRAGMA max_page_count = 1")) // SQLite now answers as for a full disk
	if err := s.Append(t.Context(), "c", user("small"), user(strings.Repeat("x", 100_000))); err == nil || !strings.Contains(err.Error(), "the disk is full") {
		t.Errorf("got %v", err)
	}
	check(s.conn.execScript("PRAGMA max_page_count = 1000000"))
	check(s.Append(t.Context(), "c", user("two")))
	if got := texts(must(s.Load(t.Context(), "c"))); !slices.Equal(got, []string{"one", "two"}) {
		t.Errorf("got %q", got)
	}
}

func TestAnUnusableFolderNamesTheWayOut(t *testing.T) {
	blocker := filepath.Join(t.TempDir(), "file")
	check(os.WriteFile(blocker, nil, 0o600))
	if _, err := Open(Options{Path: filepath.Join(blocker, "mentask.db")}); err == nil || !strings.Contains(err.Error(), "--no-save") {
		t.Errorf("got %v", err)
	}
}

func TestADamagedFileIsSetAside(t *testing.T) {
	const page, messages = 4096, 300
	pageOf := func(data []byte, text string) int { return bytes.LastIndex(data, []byte(text)) / page * page }
	for name, c := range map[string]struct {
		damage func([]byte) []byte
		// keeps are messages that must survive.
		keeps []int
	}{
		"not a database": {func([]byte) []byte { return bytes.Repeat([]byte("junk"), 2000) }, nil},
		"cut short":      {func(d []byte) []byte { return d[:pageOf(d, "step 200 ")] }, []int{0, 150}},
		"a page wiped":   {func(d []byte) []byte { clear(d[pageOf(d, "step 150 "):][:page]); return d }, []int{0, 130, 170, 299}},
		"a message torn": {func(d []byte) []byte { return bytes.ReplaceAll(d, []byte("step 150 "), []byte("step\"150 ")) }, []int{149, 151, 299}},
	} {
		t.Run(name, func(t *testing.T) {
			path := tempPath(t)
			s := open(t, Options{Path: path, Workspace: "/w"})
			text := func(n int) string { return fmt.Sprintf("step %d %s", n, strings.Repeat("x", 300)) }
			for n := range messages {
				check(s.Append(t.Context(), "c", user(text(n))))
			}
			check(s.Close())
			damaged := c.damage(must(os.ReadFile(path)))
			check(os.WriteFile(path, damaged, 0o600))

			var notices []string
			s = open(t, Options{Path: path, Workspace: "/w", Notify: func(text string) { notices = append(notices, text) }})
			got := texts(must(s.Load(t.Context(), "c")))
			entries := must(os.ReadDir(filepath.Dir(path)))
			i := slices.IndexFunc(entries, func(e os.DirEntry) bool { return strings.Contains(e.Name(), ".damaged-") })
			if i < 0 || len(notices) != 1 || !strings.Contains(notices[0], entries[i].Name()) {
				t.Fatalf("notices %q, files %v", notices, entries)
			}
			if !bytes.Equal(damaged, must(os.ReadFile(filepath.Join(filepath.Dir(path), entries[i].Name())))) {
				t.Error("the damaged file was changed")
			}
			for _, n := range c.keeps {
				if !slices.Contains(got, text(n)) {
					t.Errorf("message %d was lost; %d are left: %s", n, len(got), notices[0])
				}
			}
			check(s.Append(t.Context(), "c", user("onward")))
			if hits := must(s.Search(t.Context(), "onward", Filter{Workspace: "/w"})); len(hits) != 1 || hits[0].Messages != len(got)+1 {
				t.Errorf("afterwards: %+v", hits)
			}
		})
	}
}

func TestAnAgentFollowsWhenAnotherSetsTheFileAside(t *testing.T) {
	path := tempPath(t)
	a, b := open(t, Options{Path: path}), open(t, Options{Path: path})
	check(a.Append(t.Context(), "a", user("one")))
	check(b.Append(t.Context(), "b", user("torn")))
	check(b.conn.execScript(`UPDATE messages SET body = '{' WHERE conversation = 'b'`))
	must(b.Load(t.Context(), "b"))
	check(a.Append(t.Context(), "a", user("two")))
	check(errors.Join(a.Close(), b.Close()))
	if got := texts(must(open(t, Options{Path: path}).Load(t.Context(), "a"))); !slices.Equal(got, []string{"one", "two"}) {
		t.Errorf("got %q", got)
	}
}

func TestSalvageKeepsPrincipalsAndRecall(t *testing.T) {
	path, ctx := tempPath(t), t.Context()
	s := open(t, Options{Path: path, Workspace: "/w"})
	guest := func(n int) string { return fmt.Sprintf("guest-%04d", n) }
	const guests = 600 // enough to fill several pages
	for n := range guests {
		check(s.SetPrincipal(ctx, fmt.Sprintf("c%04d", n), guest(n)))
	}
	check(s.Append(ctx, "c0000", user("first")))
	check(s.Append(ctx, "c0599", user("last")))
	check(s.Append(ctx, "torn", user("a torn message")))
	check(s.AddJob(Job{Principal: "owner", Good: true, Prompt: "count the pears"}, []string{"pears"}))
	check(s.Close())
	const page = 4096
	data := bytes.ReplaceAll(must(os.ReadFile(path)), []byte("a torn message"), []byte(`a torn"message`))
	clear(data[bytes.LastIndex(data, []byte(guest(guests/2)))/page*page:][:page])
	check(os.WriteFile(path, data, 0o600))

	damaged := false
	s = open(t, Options{Path: path, Workspace: "/w", Notify: func(string) { damaged = true }})
	must(s.Load(ctx, "torn"))
	got := fmt.Sprintln(damaged, must(s.Find(ctx, "c0000")).Principal, must(s.Find(ctx, "c0599")).Principal, len(must(s.JobsWith(ctx, "owner", []string{"pears"}))))
	if want := "true guest-0000 guest-0599 1\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
