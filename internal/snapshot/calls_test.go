package snapshot

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// eitherWay runs a test with a watcher, where there is one, and with scans alone.
func eitherWay(t *testing.T, setup string, test func(y *yard)) {
	for name, watches := range map[string]int{"watching": -1, "scanning": 0} {
		t.Run(name, func(t *testing.T) {
			y := newYard(t, setup)
			y.bounds.watches = watches
			test(y)
		})
	}
}

func TestWhatIsSavedBetweenCallsIsKept(t *testing.T) {
	eitherWay(t, `for f in a b gone old; do echo 0 >$f; done; ln b ../elsewhere`, func(y *yard) {
		y.command(`echo 1 >a`)
		y.sh(`echo mine >new; rm gone; mv old renamed; mkdir d; echo mine >d/f; echo mine >../elsewhere`)
		y.command(`echo 1 >>b; rm d/f`)
		end := y.start(Call{Writes: []string{"edited"}})
		y.sh(`echo 1 >edited; echo mine >during`)
		end()
		y.sh(`echo mine >last`)
		y.must(y.End())
		y.equal(y.undo(), "restored a, restored b, restored d/f, removed edited")
		y.equal(y.sh(`ls; cat b d/f`), "a\nb\nd\nduring\nlast\nnew\nrenamed\nmine\nmine\n")
	})
}

func TestALineAddedBeforeTheTurnEndsIsAConflict(t *testing.T) {
	y := newYard(t, `printf '1\n2\n3\n' >f`)
	y.edit("f", "one\n2\n3\n")
	y.sh(`echo mine >>f`)
	y.must(y.End())
	y.equal(y.apply(y.asks("", "f"), Merge), "merged f")
	y.equal(y.sh(`cat f`), "1\n2\n3\nmine\n")
}

func TestWorkBetweenTwoChangesOfOneFile(t *testing.T) {
	for how, want := range map[Resolution]string{KeepMine: "one\n2\n3\nmine\n", Merge: "1\n2\n3\nmine\n", Overwrite: "1\n2\n3\n"} {
		y := newYard(t, `printf '1\n2\n3\n' >f`)
		y.edit("f", "one\n2\n3\n")
		y.sh(`echo mine >>f`)
		y.commandTurn(`echo clobbered >f; echo x >g`)
		if diff, err := y.Diff("", nil); err != nil || strings.Contains(diff, "+mine") || !strings.Contains(diff, "+one") {
			t.Errorf("diff: %v\n%s", err, diff)
		}
		present, plan := y.picture(), y.asks("", "f")
		if c := plan.Conflicts[0]; !c.Mergeable || !strings.Contains(c.Diff, "+mine") {
			t.Errorf("%+v", c)
		}
		y.apply(plan, how)
		y.equal(y.sh(`cat *`), want)
		y.redo()
		y.looksLike(present)
		y.undo()
		y.equal(y.sh(`cat *`), "one\n2\n3\nmine\n")
	}
}

func TestWhatChangesDuringAJobIsAskedAbout(t *testing.T) {
	eitherWay(t, `echo '*.log' >.gitignore; echo 0 >f; echo 0 >g`, func(y *yard) {
		running := true
		y.opts.JobsRunning = func() bool { return running }
		y.command(`echo x >started`)
		y.sh(`rm f; echo mine >g; echo x >server.log`)
		y.edit("edited", "x")
		running = false
		y.command(`echo clobbered >g`)
		y.sh(`echo mine >later`)
		y.must(y.End())
		y.apply(y.asks("", "f g"), KeepMine)
		y.equal(y.sh(`ls; cat g`), "g\nlater\nserver.log\nmine\n")
		y.redo()
		y.apply(y.asks("", "f"), Overwrite)
		y.equal(y.sh(`cat f g`), "0\nmine\n")
	})
}

func TestTwoConversations(t *testing.T) {
	eitherWay(t, `echo 0 >x; echo 0 >y`, func(y *yard) {
		a, b := y.session("a"), y.session("b")
		end := a.start(Call{Anywhere: true})
		y.sh(`echo a >x`)
		b.editTurn("y", "b\n")
		end()
		y.must(a.End())
		y.equal(y.planned(y.Undo("")).Turns[0].Conversation, "a")
		y.equal(y.clean(y.Undo("a")), "restored x")
		if _, err := y.Undo("a"); !errors.Is(err, ErrNothing) {
			y.Errorf("a second undo: %v", err)
		}
		y.asks("b", "y")

		// Two commands at once cannot be told apart; one after the other they can.
		a, b = y.session("a"), y.session("b")
		end = a.start(Call{Anywhere: true})
		b.command(`echo both >both`)
		end()
		a.command(`echo a >a`)
		b.command(`echo b >b`)
		y.must(a.End())
		if _, err := y.Undo("b"); err == nil {
			y.Error("undid a turn of a conversation that is at work")
		}

		// Another conversation's command does not take an undo for its own work.
		end = b.start(Call{Anywhere: true})
		y.equal(y.apply(y.asks("a", "both"), KeepMine), "removed a, left both")
		end()
		y.must(b.End())
		y.equal(y.apply(y.asks("b", "both"), KeepMine), "removed b, left both")
		y.equal(y.clean(y.Redo("a")), "restored a")
	})
}

func TestWorkAfterAKillIsNotTakenForTheTurns(t *testing.T) {
	const setup = `mkdir d sub; for f in f g d/h sub/i; do echo 0 >$f; done`
	const mine = `echo 1,2 >results.csv; rm g; mv d moved`
	eitherWay(t, setup, func(y *yard) { // between calls
		y.command(`rm f`)
		y.kill()
		y.sh(mine)
		y.editTurn("next", "x")
		y.equal(y.undo(), "removed next")
		y.equal(y.undo(), "restored f")
	})
	eitherWay(t, setup, func(y *yard) { // in a call
		y.edit("edited", "x")
		y.start(Call{Anywhere: true})
		y.sh(`rm sub/i; echo 1 >f`)
		age()
		y.kill()
		y.sh(mine)
		y.apply(y.asks("", "d d/h g moved moved/h results.csv"), KeepMine)
		y.equal(y.sh(`ls; cat f sub/i`), "f\nmoved\nresults.csv\nsub\n0\n0\n")
	})
	if runtime.GOOS == "linux" { // the watcher tells one deletion from another in the same folder
		y := newYard(t, setup)
		y.start(Call{Anywhere: true})
		y.sh(`rm f`)
		y.kill()
		y.sh(`rm g`)
		y.equal(y.apply(y.asks("", "g"), KeepMine), "restored f, left g")
	}
}

func TestTheOnlyCopyOfAMovedFileSurvives(t *testing.T) {
	const setup = `echo data/ >.gitignore; mkdir -p data/set; echo only >data/only.csv; echo only >data/set/f; echo a >a`
	const rewrite = `sed s/only/edited/ new.csv >t; mv t new.csv`
	y := newYard(t, setup)
	before := y.picture()
	age()
	y.command(`mv data/only.csv new.csv; `+rewrite, "data/only.csv")
	y.must(y.End())
	y.undo()
	y.looksLike(before)

	// A program moves them, so the command line does not say so.
	eitherWay(t, setup, func(y *yard) {
		age()
		y.command(`mv data/only.csv new.csv; mv data/set .; cp set/f set/g; mv set/g set/f`)
		y.commandTurn(rewrite)
		y.equal(y.undo(), "restored new.csv, left data, left new.csv, left set")
		y.equal(y.sh(`cat new.csv set/f`), "only\nonly\n")

		y.sh(`mv new.csv data`)
		age()
		y.commandTurn(`mv data/new.csv a`)
		y.asks("", "a")
	})
}

func TestUndoNoticesThatHEADHasMoved(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	const repository = `git init -q -b main; echo main >f; git add .; git commit -qm one; git switch -qc topic; echo topic >f; git commit -qam two`
	for name, c := range map[string]struct{ setup, turn, later, conflicts, says string }{
		"switch":      {repository, `git switch -q main`, ``, "f", "from topic ("},
		"packed refs": {repository + `; git pack-refs --all`, `git reset -q --hard main`, ``, "f", "to topic ("},
		"detached":    {repository, `git checkout -q --detach main`, ``, "f", "from topic ("},
		"by the user": {repository, `echo x >g`, `git switch -q main`, "g", "to main ("},
		"nested":      {`mkdir sub; cd sub; ` + repository, `git -C sub switch -q main; echo x >g`, ``, "sub/f", "to main ("},
		"worktree":    {`mkdir ../r; cd ../r; ` + repository + `; git worktree add -q ../ws main`, `git merge -q topic`, ``, "f", "from main ("},
		"and back":    {repository, `git switch -q main; git switch -q topic; echo x >g`, `git pack-refs --all`, "", ""},
		"a new one":   {``, repository, ``, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			y := newYard(t, strings.ReplaceAll(c.setup, "../ws", `"$OLDPWD"`))
			y.commandTurn(c.turn)
			y.sh(c.later)
			for range 2 {
				plan := y.asks("", c.conflicts)
				if !strings.Contains(plan.HeadMoved, c.says) || c.says == "" && plan.HeadMoved != "" {
					t.Errorf("it says %q", plan.HeadMoved)
				}
				y.apply(plan, Overwrite)
				y.redo()
			}
		})
	}
}

func TestSmallFilesComeFirst(t *testing.T) {
	y := newYard(t, `echo a >source; echo a >z`)
	y.bounds.turnBytes, y.bounds.smallBytes = 2500, 100
	y.command(`for i in 1 2 3 4; do { echo $i; head -c $((1200+i)) /dev/zero; } >big$i; done; echo b >source`)
	y.commandTurn(`head -c 99 /dev/zero >z`)
	y.equal(y.undo(), "removed big1, removed big2, restored source, restored z, left big3, left big4")
}

func TestAFileThatGrewTooLargeKeepsItsEarlierContent(t *testing.T) {
	y := newYard(t, `echo a >f`)
	y.bounds.fileBytes = 100
	y.command(`head -c 200 /dev/zero >f`)
	y.commandTurn(`rm f`)
	y.apply(y.asks("", "f"), Overwrite)
	y.equal(y.sh(`cat f`), "a\n")
}

func TestATurnThatCannotBeWrittenIsDropped(t *testing.T) {
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Skip("needs /dev/full")
	}
	defer full.Close()
	y := newYard(t, `echo 0 >f`)
	y.editTurn("f", "1\n")
	end := y.start(Call{Anywhere: true})
	y.sh(`echo x >g`)
	y.turn.pack.out.Reset(full)
	end()
	y.editTurn("h", "x")
	if len(y.notices) != 1 || !strings.Contains(y.notices[0], "was dropped") || !strings.Contains(y.notices[0], "no space") {
		t.Errorf("notices: %q", y.notices)
	}
	if dirs := y.recordDirs(turnSuffix); len(dirs) != 1 {
		t.Errorf("records: %q", dirs)
	}
	y.editTurn("f", "2\n")
	y.equal(y.undo(), "restored f")
}

func TestFoldersAndTheirModesAreReported(t *testing.T) {
	y := newYard(t, `mkdir shared d empty; chmod 3775 shared; echo a >shared/f; echo a >d/f`)
	before := y.picture()
	y.commandTurn(`rm -r shared empty; chmod 700 d; mkdir new`)
	y.equal(y.undo(), "restored d, restored empty, removed new, restored shared/f")
	y.looksLike(before)

	y.commandTurn(`chmod 700 d`)
	y.sh(`chmod 750 d`)
	y.asks("", "d")
}

func TestExtendedAttributesComeBack(t *testing.T) {
	y := newYard(t, `mkdir d; echo a >d/f; echo a >g; echo a >h; echo a >i`)
	set := func(path, value string) error { return unix.Setxattr(y.path(path), "user.tag", []byte(value), 0) }
	tags := func() (all string) {
		for _, path := range []string{"d", "d/f", "g", "h", "i"} {
			all += string(xattrsOf(y.path(path))["user.tag"]) + ","
		}
		return all
	}
	for _, path := range []string{"d", "d/f", "g", "h", "i"} {
		if err := set(path, path); err != nil {
			t.Skip("this file system has none: ", err)
		}
	}
	y.commandTurn(`true`) // so that they are read back from the base
	y.edit("g", "b\n")
	end := y.start(Call{Anywhere: true})
	y.sh(`rm -r d; echo b >i`)
	y.must(set("h", "agent's"))
	end()
	y.must(y.End())
	y.must(set("i", "mine"))
	y.equal(y.undo(), "restored d/f, restored g, restored h, restored i")
	y.equal(tags(), "d,d/f,g,h,mine,")
	y.redo()
	y.equal(tags(), ",,g,agent's,mine,")
}

func TestTemporaryFilesOfAKilledWriteAreCleared(t *testing.T) {
	y := newYard(t, `mkdir d e far`)
	y.start(Call{Writes: []string{"d/f"}})
	y.sh(`touch d/.mentask-ABC.tmp e/.mentask-1.tmp far/.mentask-2.tmp`)
	y.kill()
	age()
	left := func() string { return y.sh(`find . -name '.mentask-*' | sort`) }
	y.Begin(Label{})
	y.equal(left(), "./e/.mentask-1.tmp\n./far/.mentask-2.tmp\n")
	y.edit("e/f", "x")
	y.equal(left(), "./far/.mentask-2.tmp\n")
	y.commandTurn(`true`)
	y.equal(left(), "")

	// One that may be in use stays.
	end := y.start(Call{Writes: []string{"d/f"}})
	y.sh(`touch d/.mentask-ABC.tmp`)
	age()
	y.session("b").commandTurn(`true`)
	y.equal(left(), "./d/.mentask-ABC.tmp\n")
	end()
	y.must(y.End())
}

func TestAnUndoThatOverwroteWorkOutlivesLaterTurns(t *testing.T) {
	y := newYard(t, `echo a >f`)
	y.editTurn("f", "b\n")
	y.sh(`echo mine >f`)
	y.apply(y.asks("", "f"), Overwrite)
	y.editTurn("g", "x")
	if y.planned(y.Redo("")).Superseded() {
		t.Error("it is superseded")
	}
	y.redo()
	y.equal(y.sh(`cat f`), "mine\n")
}

func TestWhatARedoLeftIsNotRedoneUnaskedLater(t *testing.T) {
	y := newYard(t, `echo a >f; echo a >g`)
	y.commandTurn(`echo b >f; echo b >g`)
	y.undo()
	y.sh(`echo mine >f`)
	y.apply(y.planned(y.Redo("")), KeepMine)
	y.sh(`echo a >f`)
	y.equal(y.undo(), "restored g")
	y.equal(y.apply(y.planned(y.Redo("")), KeepMine), "restored g, left f")
}

func TestAChangeThatWasLeftAndThenRedoneIsNotAskedAboutAgain(t *testing.T) {
	y := newYard(t, `echo a >f`)
	y.commandTurn(`echo b >f`)
	y.undo()
	y.sh(`echo mine >f`)
	y.equal(y.apply(y.planned(y.Redo("")), KeepMine), "left f")
	y.undo()
	y.apply(y.planned(y.Redo("")), Overwrite)
	y.undo()
	y.equal(y.sh(`cat f`), "mine\n")
	y.equal(y.redo(), "restored f")
	y.equal(y.sh(`cat f`), "b\n")
}

func TestWhatARedoLeftDoesNotHoldUpTheRedoOfARewind(t *testing.T) {
	y := newYard(t, `echo a >f`)
	y.session("A").commandTurn(`echo b >f`)
	y.undo()
	y.sh(`echo mine >f`)
	y.equal(y.apply(y.planned(y.Redo("")), KeepMine), "left f")
	y.session("A").commandTurn(`echo a >f`)
	y.equal(y.clean(y.Rewind("A", time.Time{})), "restored f")
	y.equal(y.apply(y.planned(y.Redo("")), KeepMine), "restored f")
	y.equal(y.sh(`cat f`), "a\n")
}

func TestUnsaved(t *testing.T) {
	y := newYard(t, `printf '%s\n' data/ build/ deps/ '*.log' app .env >.gitignore
		mkdir -p data/out data/__pycache__ build deps src/node_modules src/data src/build2 clone/.git
		for f in data/a data/out/b data/__pycache__/c build/o deps/CACHEDIR.TAG src/node_modules/m src/data/d src/main.go small.log .env; do echo x >$f; done
		head -c 1100000 /dev/zero >big.log; { printf '\177ELF'; cat big.log; } >app; cat big.log big.log >video`)
	y.bounds.fileBytes = 2_000_000
	unsaved := func(root string) string {
		var all []string
		y.Unsaved(t.Context(), []string{y.path(root)}, func(path string) bool { all = append(all, y.dirs.Show(path)); return true })
		slices.Sort(all)
		return strings.Join(all, " ")
	}
	y.editTurn("data/scratch", "x")
	y.equal(unsaved("."), "big.log clone/.git data/a data/out/b src/data/d video")
	y.equal(unsaved("data/out/b"), "data/out/b")
	y.equal(unsaved("build/o")+unsaved("missing"), "")
	y.sh(`echo mine >>data/scratch`)
	y.equal(unsaved("data/scratch"), "data/scratch")

	// With no copy of the workspace, only small deletions are saved.
	y.bounds.treeFiles = 3
	y.sh(`mkdir many; cat big.log >many/1; cat big.log >many/2`)
	y.equal(unsaved("many")+unsaved("src/main.go"), "many/1 many/2")
	y.command(`rm src/main.go`, "src/main.go")
	y.must(y.End())
	y.equal(y.undo(), "restored src/main.go, left .")
}

func TestMade(t *testing.T) {
	y := newYard(t, `echo mine >draft; echo mine >edited`)
	y.command(`mkdir notes; echo 1 >notes/own; echo 1 >touched; echo 1 >edited`)
	y.sh(`echo mine >notes/mine.md; echo mine >>touched`)
	y.edit("notes/own", "2\n")
	y.commandTurn(`mv draft notes`)
	for path, want := range map[string]bool{"notes/own": true, "notes/mine.md": false, "touched": false, "edited": false, "notes/draft": false} {
		if y.Made(y.path(path)) != want {
			t.Errorf("%s: want %v", path, want)
		}
	}
}

func TestAChangedTurnListsEachFileOnce(t *testing.T) {
	y := newYard(t, `echo 1 >f`).session("c")
	y.edit("f", "2\n")
	y.sh(`echo mine >>f`)
	y.editTurn("f", "3\n")
	turns, err := y.ChangedTurns("c")
	y.must(err)
	y.equal(strings.Join(turns[0].Paths, " "), "f")
}

func TestHEADCannotNameAFileOutsideGit(t *testing.T) {
	y := newYard(t, `mkdir .git; echo 'ref: ../.env' >.git/HEAD; echo secret >.env`)
	if got := y.readHead("."); strings.Contains(got.Commit, "secret") {
		t.Errorf("HEAD is %+v", got)
	}
}
