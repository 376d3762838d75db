package snapshot

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestUndoAndRedoWhatACommandDid(t *testing.T) {
	const setup = `echo a >a; echo b >b; mkdir -p d/e empty; echo f >d/e/f; chmod 750 d b; ln -s a link; touch -t 202001010000 a`
	for name, script := range map[string]string{
		"edit, delete, create":     `echo A >a; rm b; mkdir -p x/y; echo z >x/y/z`,
		"same size and same time":  `echo A >a; touch -t 202001010000 a`,
		"modes":                    `chmod 600 b; chmod 700 d`,
		"rename a folder":          `mv d moved; echo more >>moved/e/f`,
		"remove everything":        `rm -r a b d empty link`,
		"file and folder swap":     `rm -r a d; mkdir a; echo x >a/x; echo d >d`,
		"folder becomes a link":    `mkdir -p ../out/e; echo theirs >../out/e/f; rm -r d; ln -s ../out d`,
		"links":                    `rm link b; ln -s nowhere link; ln -s a b`,
		"odd names":                `echo x >"$(printf 'two\nlines "\\')"; echo y >-- ; : >nothing`,
		"a folder becomes ignored": `echo d/ >.gitignore; echo F >d/e/f`,
		"hard links":               `ln a also; echo more >>also`,
		"folders swap":             `mv d tmp; mv empty d; mv tmp empty; echo g >empty/e/g`,
		"special bits":             `chmod 3775 d; chmod u+s b`,
		"binary":                   `printf 'a\000\377' >a`,
	} {
		t.Run(name, func(t *testing.T) {
			y := newYard(t, setup)
			before := y.picture()
			y.commandTurn(script)
			after := y.picture()
			for range 2 {
				y.restart()
				y.undo()
				y.looksLike(before)
				y.restart()
				y.redo()
				y.looksLike(after)
			}
			y.equal(y.sh(`cat ../out/e/f 2>/dev/null || echo theirs`), "theirs\n")
		})
	}
}

func TestReadOnlyFolders(t *testing.T) {
	y := newYard(t, `mkdir old; echo a >old/f; chmod 555 old`)
	t.Cleanup(func() { y.sh(`chmod -R u+w .`) })
	before := y.picture()
	y.commandTurn(`echo b >old/f; mkdir -p new/a; echo c >new/a/f; chmod -R a-w new`)
	after := y.picture()
	y.undo()
	y.looksLike(before)
	y.redo()
	y.looksLike(after)
}

func TestGitIsNeverTouched(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	y := newYard(t, `git init -q; echo a >a.txt; echo b >b.txt; git add .; git commit -qm one
		echo mine >>b.txt; echo draft >draft.txt; echo half >half.txt; git add half.txt`)
	const repository = `find .git -type f | sort | xargs cksum`
	untouched := y.sh(repository)
	y.editTurn("extra.txt", "x")
	y.equal(y.undo(), "removed extra.txt")
	y.equal(y.sh(repository), untouched)

	y.edit(".git/description", "x")
	y.commandTurn(`sed s/a/A/ a.txt >new; mv new a.txt; rm draft.txt; git checkout -q b.txt; git commit -qm two`)
	committed := y.sh(repository)
	y.equal(y.apply(y.asks("", "a.txt b.txt draft.txt"), Overwrite), "restored a.txt, restored b.txt, restored draft.txt, left .git")
	y.equal(y.sh(`cat a.txt b.txt draft.txt`), "a\nb\nmine\ndraft\n")
	y.equal(y.sh(repository), committed)
}

func TestTurnByTurn(t *testing.T) {
	y := newYard(t, `echo 0 >poem.txt`)
	if _, err := y.Undo(""); !errors.Is(err, ErrNothing) {
		t.Errorf("with no history: %v", err)
	}
	y.Begin(Label{Prompt: "only reads"})
	y.must(y.End())
	if _, err := os.Stat(y.dirs.Data); err == nil {
		t.Error("a turn that only read wrote to the disk")
	}
	y.editTurn("poem.txt", "1\n")
	y.edit("poem.txt", "between\n")
	y.command(`echo between >poem.txt; echo between >other`)
	y.edit("other", "2\n")
	y.editTurn("poem.txt", "2\n")
	y.commandTurn(`true`)

	second := New(Options{Dirs: y.dirs})
	y.equal(y.clean(second.Undo("")), "removed other, restored poem.txt")
	y.equal(y.sh(`cat poem.txt`), "1\n")
	y.undo()
	y.equal(y.sh(`cat poem.txt`), "0\n")
	y.equal(y.redo(), "restored poem.txt")
	y.equal(y.sh(`cat poem.txt`), "1\n")
	y.editTurn("new", "x")
	if !y.planned(y.Redo("")).Superseded() {
		t.Error("a new change has not superseded the undo")
	}
}

func TestLaterWorkIsLeftAlone(t *testing.T) {
	const old, agents, mine = "one\ntwo\nthree\n", "ONE\ntwo\nthree\n", "ONE\ntwo\nthree\nmine\n"
	for how, want := range map[Resolution]string{KeepMine: mine, Merge: old + "mine\n", Overwrite: old} {
		y := newYard(t, fmt.Sprintf(`printf %q >main.go`, old))
		y.edit("main.go", agents)
		y.commandTurn(`mkdir out; echo x >out/made`)
		y.sh(`echo mine >>main.go; echo 1,2 >results.csv; echo 3 >out/kept`)
		present := y.picture()

		plan := y.planned(y.Undo(""))
		if c := plan.Conflicts; len(c) != 1 || c[0].Path != "main.go" || !strings.Contains(c[0].Diff, "+mine") || !c[0].Mergeable {
			t.Fatalf("conflicts: %+v", c)
		}
		y.looksLike(present)
		y.apply(plan, how)
		y.equal(y.sh(`cat main.go results.csv out/*`), want+"1,2\n3\n")
		y.redo()
		y.looksLike(present)
		if again := y.planned(y.Undo("")); how != Merge && len(again.Conflicts) != 1 {
			t.Errorf("resolution %d: a second undo would not ask", how)
		}
	}
}

func TestChangesToTheSameLinesAreNotMerged(t *testing.T) {
	y := newYard(t, `echo a >f`)
	y.editTurn("f", "b\n")
	y.sh(`echo c >f`)
	y.equal(y.apply(y.planned(y.Undo("")), Merge), "left f")
	y.equal(y.sh(`cat f`), "c\n")
}

func TestRedoSavesWhatItOverwrites(t *testing.T) {
	y := newYard(t, `echo a >f`)
	y.editTurn("f", "b\n")
	y.undo()
	y.sh(`echo mine >f`)
	y.equal(y.apply(y.planned(y.Redo("")), Overwrite), "restored f")
	y.undo()
	y.equal(y.sh(`cat f`), "mine\n")
}

func TestAPlanThatWentStaleDoesNothing(t *testing.T) {
	y := newYard(t, `echo a >f; echo a >g`)
	y.commandTurn(`echo b >f; echo b >g`)
	plan := y.planned(y.Undo(""))
	y.sh(`echo mine >g`)
	if _, err := plan.Apply(Overwrite); err == nil {
		t.Error("it was applied")
	}
	y.equal(y.sh(`cat f g`), "b\nmine\n")
}

func TestUndoNeverWritesThroughALaterLink(t *testing.T) {
	y := newYard(t, `mkdir d ../out; echo a >d/f; echo b >../out/f`)
	y.editTurn("d/f", "b\n")
	y.sh(`rm -r d; ln -s ../out d`)
	y.equal(y.apply(y.planned(y.Undo("")), Overwrite), "left d/f")
	y.equal(y.sh(`cat ../out/f`), "b\n")
}

func TestADamagedSnapshotIsAnErrorAndChangesNothing(t *testing.T) {
	for _, damage := range []string{`rm */contents.pack`, `for p in */contents.pack; do echo XXXXXXXXXXXX >$p; done`, `rm */record.json`, `for r in */record.json; do echo { >$r; done`} {
		y := newYard(t, `echo a >f`)
		y.commandTurn(`echo b >f; echo new >added`)
		present := y.picture()
		y.sh("cd " + y.dir + "; " + damage)
		plan, err := y.Undo("")
		if err == nil {
			_, err = plan.Apply(Overwrite)
		}
		if err == nil || !strings.Contains(err.Error(), "missing or damaged") {
			t.Errorf("%s: %v", damage, err)
		}
		y.looksLike(present)
	}
}

func TestADamagedBaseIsMadeAgain(t *testing.T) {
	for _, damage := range []string{`: >base.pack`, `echo x >>base.index`, `rm base.pack`} {
		y := newYard(t, `echo a >f`)
		y.commandTurn(`true`)
		y.sh("cd " + y.dir + "; " + damage)
		y.commandTurn(`rm f`)
		y.equal(y.undo(), "restored f")
	}
}

func TestAKilledTurnCanBeUndone(t *testing.T) {
	y := newYard(t, `echo a >f; echo a >g`)
	before := y.picture()
	y.edit("g", "b\n")
	y.start(Call{Anywhere: true})
	y.sh(`rm f; echo x >half`)
	if _, err := New(Options{Dirs: y.dirs}).Undo(""); err == nil || !strings.Contains(err.Error(), "a turn is changing files") {
		t.Errorf("while it runs: %v", err)
	}
	age()
	y.kill()
	y.undo()
	y.looksLike(before)
}

func TestWhatIsNotSavedIsNamedAndNeverRemoved(t *testing.T) {
	y := newYard(t, `printf 'deps/\ndata/\n.env\n*.log\n' >.gitignore; mkdir deps data; echo 1 >deps/lib; echo 1 >data/set; echo key >.env; echo only >../download; head -c 2000 /dev/zero >big`)
	y.bounds.fileBytes = 1000
	age()
	y.edit("deps/lib", "2\n")
	y.commandTurn(`rm .env; touch deps/new; mv big moved; mv ../download .; printf 'deps/\n' >.gitignore`)
	y.equal(y.undo(), "restored .env, restored .gitignore, restored deps/lib, left big, left deps, left download, left moved")
	y.equal(y.sh(`cat .env deps/lib data/set download; ls moved`), "key\n1\n1\nonly\nmoved\n")

	y.commandTurn(`echo 1 >server.log`)
	y.sh(`echo 2 >>server.log`)
	y.equal(y.undo(), "left server.log")
}

func TestNamedFoldersAndFilesOutside(t *testing.T) {
	y := newYard(t, `echo .mentask/ >.gitignore; echo a >../outside`)
	before := y.picture()
	end := y.start(Call{Writes: []string{".mentask/plugins/tally"}})
	y.sh(`mkdir -p .mentask/plugins/tally; echo x >.mentask/plugins/tally/tool.go`)
	end()
	y.editTurn("../outside", "b\n")
	y.undo()
	y.looksLike(before)
	y.equal(y.sh(`cat ../outside`), "a\n")
}

func TestAHugeTreeCoversEditedFilesOnly(t *testing.T) {
	for name, lower := range map[string]func(*bounds){"files": func(b *bounds) { b.treeFiles = 5 }, "bytes": func(b *bounds) { b.treeBytes = 10 }} {
		t.Run(name, func(t *testing.T) {
			y := newYard(t, `for i in 1 2 3 4 5 6 7 8 9; do echo $i >$i; done`)
			lower(&y.bounds)
			y.edit("1", "edited\n")
			y.commandTurn(`rm 2`)
			y.equal(y.undo(), "restored 1, left .")
			if len(y.notices) != 1 || !strings.Contains(y.notices[0], "edited files only") {
				t.Errorf("notices: %q", y.notices)
			}
		})
	}
}

func TestATurnThatFloodsTheTree(t *testing.T) {
	y := newYard(t, `echo a >f`)
	y.bounds.treeFiles = 5
	y.commandTurn(`rm f; mkdir flood; cd flood; touch 1 2 3 4 5 6 7`)
	y.equal(y.undo(), "restored f, left flood")
}

func TestAHomeFolderAsTheWorkspace(t *testing.T) {
	y := newYard(t, ``)
	y.dirs.Workspace = y.dirs.Home
	y.must(os.MkdirAll(filepath.Join(y.dirs.Home, ".browser"), 0o755))
	sparse, err := os.Create(filepath.Join(y.dirs.Home, "disk.img"))
	y.must(errors.Join(err, sparse.Truncate(20<<30), sparse.Close()))
	y.restart()
	y.commandTurn(`echo 1 >.browser/history; echo 1 >notes`)
	y.commandTurn(`echo 2 >notes`)
	y.equal(y.undo(), "restored notes")
	y.equal(y.undo(), "removed notes")
	if size, _ := diskUse(y.dirs.Data); size > 1<<20 {
		t.Errorf("the store has %d bytes", size)
	}
}

func TestRewindAndDiff(t *testing.T) {
	y := newYard(t, `echo 0 >f`)
	start := time.Now()
	turn := func(conversation string, minute time.Duration, path, content string) {
		y.Begin(Label{Conversation: conversation, Started: start.Add(minute * time.Minute)})
		y.editTurn(path, content)
	}
	turn("a", 1, "f", "1\n")
	turn("a", 2, "f", "2\n")
	turn("b", 3, "theirs", "x\n")
	turn("a", 4, "f", "3\n")
	turn("a", 5, "g", "new\n")
	diff, err := y.Diff("a", nil)
	y.must(err)
	y.equal(diff, "--- a/f\n+++ b/f\n@@ -1 +1 @@\n-0\n+3\n--- /dev/null\n+++ b/g\n@@ -0,0 +1 @@\n+new\n")

	y.equal(y.clean(y.Rewind("a", start.Add(2*time.Minute))), "restored f, removed g")
	y.equal(y.sh(`cat f theirs`), "1\nx\n")
	y.redo()
	y.equal(y.sh(`cat f g`), "3\nnew\n")

	y.sh(`echo mine >f`)
	turn("a", 6, "f", "mine\n4\n")
	if c := y.planned(y.Rewind("a", start)).Conflicts; len(c) != 1 || !strings.Contains(c[0].Reason, "in between") {
		t.Errorf("conflicts: %+v", c)
	}
}

func TestPruning(t *testing.T) {
	y := newYard(t, ``)
	y.bounds.turns = 3
	for i := range 5 {
		y.editTurn("f", fmt.Sprint(i))
	}
	if n := len(y.recordDirs(turnSuffix)); n != 3 {
		t.Errorf("%d turns are kept", n)
	}
	y.bounds.turnBytes = 10
	y.editTurn("f", "more than ten bytes")
	y.equal(y.undo(), "restored f")
	if _, err := y.Undo(""); !errors.Is(err, ErrNothing) {
		t.Errorf("past the cap: %v", err)
	}

	y.sh(`cd ` + y.dirs.Snapshots() + `; mkdir stale large recent; head -c 90000 /dev/zero >large/x; touch -t 200001010000 stale`)
	y.must(os.Chtimes(filepath.Join(y.dirs.Snapshots(), "large"), time.Time{}, time.Now().Add(-time.Hour)))
	y.bounds.storeBytes = 50_000
	y.commandTurn(`true`)
	y.equal(y.sh(`ls `+y.dirs.Snapshots()+` | grep -v `+filepath.Base(y.dir)), "recent\n")
}

func TestWorkGoesOnWhenNothingCanBeSaved(t *testing.T) {
	y := newYard(t, `touch ../home`)
	y.editTurn("f", "x")
	if len(y.notices) != 1 || !strings.Contains(y.notices[0], "may not cover") {
		t.Errorf("notices: %q", y.notices)
	}
}
