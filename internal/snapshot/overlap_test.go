package snapshot

import "testing"

func TestConversationsInDifferentFoldersOfARepositorySeeEachOther(t *testing.T) {
	top := newYard(t, "mkdir .git app lib")
	startedIn := func(folder string) *yard {
		y := &yard{TB: t, dirs: top.dirs}
		y.dirs.Workspace = top.path(folder)
		y.restart()
		return y
	}
	app, lib := startedIn("app"), startedIn("lib")

	// An edit below is not the command's, and a command below is in doubt only there.
	end := top.start(Call{Anywhere: true})
	top.sh("echo a > a.txt")
	app.editTurn("edited.txt", "theirs")
	lib.commandTurn("echo theirs > built.txt")
	end()
	top.must(top.End())
	top.equal(top.apply(top.asks("", "lib/built.txt"), KeepMine), "removed a.txt, left lib/built.txt")
	top.equal(top.sh("cat app/edited.txt"), "theirs")
	lib.asks("", "built.txt")

	// Neither an edit from above nor a command beside it puts a command in doubt.
	end = app.start(Call{Anywhere: true})
	app.sh("echo b > b.txt")
	top.editTurn("app/from-top.txt", "theirs")
	lib.commandTurn("echo more > more.txt")
	end()
	app.must(app.End())
	app.equal(app.undo(), "removed b.txt")
	lib.equal(lib.undo(), "removed more.txt")
}
