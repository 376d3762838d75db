package files

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/mentask-go/mentask/trust"
)

func TestRewriteKeepsTheFormOfAFile(t *testing.T) {
	for _, c := range []struct{ name, file, content, want string }{
		{"BOM", "\xEF\xBB\xBFa\n", "b\n", "\xEF\xBB\xBFb\n"},
		{"BOM sent again", "\xEF\xBB\xBFa\n", "\uFEFFb\n", "\xEF\xBB\xBFb\n"},
		{"CRLF", "a\r\nb\r\n", "a\nx\ny\n", "a\r\nx\r\ny\r\n"},
		{"mixed", "a\r\nb\nc\r\n", "b\nc\nd\n", "b\nc\r\nd\r\n"},
		{"CRLF asked for", "a\n", "a\r\n", "a\r\n"},
		{"UTF-16", wide("\uFEFFa\r\n"), "è\n", wide("\uFEFFè\r\n")},
		{"emptied", "a\n", "", ""},
		{"secrets", "a=" + fakeKey + "\nn=1\na=fake-heron-9000\n", "a=[secret]\nn=2\na=[secret]\n", "a=" + fakeKey + "\nn=2\na=fake-heron-9000\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := newBench(t, map[string]string{"f": c.file})
			b.ok("read_file", at("f"))
			b.ok("write_file", write("f", c.content))
			b.holds("f", c.want)
		})
	}
}

func TestAMaskNeverReplacesItsSecret(t *testing.T) {
	b := newBench(t, map[string]string{"f": "key=" + fakeKey + "\nn=1\n"})
	b.gives("read_file", at("f"), "1|key=[secret]", "2|n=1")
	b.fails("write_file", write("f", "key: [secret]\n"), "hidden from you")
	b.ok("edit_file", edit("f", "key=[secret]\nn=1", "key=[secret]\nn=2"))
	b.ok("edit_file", edit("f", "key=", "token="))
	b.holds("f", "token="+fakeKey+"\nn=2\n")
	b.ok("write_file", write("copy", "key=[secret]\n"), "not as the value that it hides")
}

func TestStrayBytesAreNotRewritten(t *testing.T) {
	b := newBench(t, map[string]string{"f": "é é \xFF\n"})
	b.ok("read_file", at("f"), "Not UTF-8", "1|é é \uFFFD")
	b.fails("write_file", write("f", "é \uFFFD\n"), "not UTF-8")
}

func TestWriteRefusesAStaleRead(t *testing.T) {
	b := newBench(t, map[string]string{"plan.txt": "dig\n"})
	b.ok("read_file", at("plan.txt"))
	b.must(os.Chtimes(b.path("plan.txt"), time.Time{}, time.Unix(1, 0)))
	b.ok("edit_file", edit("plan.txt", "dig", "sow"))
	b.ok("edit_file", edit("plan.txt", "sow", "hoe"))
	b.ok("write_file", write("plan.txt", "rake\n"))
	b.ok("write_file", write("plan.txt", "weed\n"))

	b.put("plan.txt", "weed\nbuy twine\n")
	b.fails("write_file", write("plan.txt", "x\n"), "changed since you read it", "+buy twine")
	b.ok("edit_file", edit("plan.txt", "weed", "mow"))
	b.fails("write_file", write("plan.txt", "x\n"), "+buy twine")
	b.holds("plan.txt", "mow\nbuy twine\n")
	b.ok("read_file", at("plan.txt"))
	b.ok("write_file", write("plan.txt", "x\n"))
}

func TestWriteRefusesWhatWasNotReadInFull(t *testing.T) {
	long := strings.Repeat("x", 3000) + "\n" + strings.Repeat("filler filler filler filler\n", 1900)
	b := newBench(t, map[string]string{"ledger.py": strings.Repeat("n += 1\n", 3000), "long": long})
	b.fails("write_file", write("ledger.py", "x"), "you have not read it")
	b.ok("read_file", at("ledger.py"), "Lines 1-2000 of 3000. Go on with offset 2001.")
	b.fails("write_file", write("ledger.py", "x"), "only part", "offset 2001")
	b.ok("read_file", args{"path": "ledger.py", "offset": 2002})
	b.fails("write_file", write("ledger.py", "x"), "offset 2001")
	b.ok("read_file", args{"path": "ledger.py", "offset": 2001, "limit": 1})

	b.session = "delegate"
	b.fails("write_file", write("ledger.py", "x"), "you have not read it")
	b.session = "main"
	b.ok("write_file", write("ledger.py", "x"))
	b.files.Forget("main")
	b.fails("write_file", write("ledger.py", "y"), "you have not read it")

	b.ok("read_file", at("long"), "cut; the line has 3001 bytes")
	b.ok("read_file", args{"path": "long", "offset": 1000})
	b.fails("write_file", write("long", "x"), "offset 1")
	b.ok("read_file", args{"path": "long", "limit": 1}, strings.Repeat("x", 3000))
	b.ok("write_file", write("long", "x"))
}

func TestWriteCreatesFilesAndFolders(t *testing.T) {
	b := newBench(t, map[string]string{"file": "x"})
	b.ok("write_file", write("a/b/c.txt", "one\r\ntwo"), "Created a/b/c.txt (2 lines).")
	b.holds("a/b/c.txt", "one\r\ntwo")
	b.ok("write_file", write(b.path("../elsewhere/new/d.txt"), ""))
	b.holds("../elsewhere/new/d.txt", "")
	b.must(os.Symlink("a/later", b.path("dangling")))
	b.ok("write_file", write("dangling", "x"))
	b.holds("a/later", "x")
	b.must(os.Symlink("loop", b.path("loop")))
	for path, message := range map[string]string{"a": "is a folder", "b/": "must name a file", "": "must name a file", "file/x": "not a directory", "a\x00b": "NUL", "loop": "symlink"} {
		b.fails("write_file", write(path, "x"), message)
	}
}

// The user may take minutes to answer, and the files do not stand still.
func TestChangesWhileTheUserIsAsked(t *testing.T) {
	b := newBench(t, map[string]string{"dir/f": "a\n", "../outside/f": "a\n", ".git/f": "a\n"})
	during := func(f func()) { b.gate = func(trust.Access) error { f(); b.gate = nil; return nil } }

	during(func() { b.put("dir/f", "a\nb\n") })
	b.ok("edit_file", edit("dir/f", "a", "A"))
	b.holds("dir/f", "A\nb\n")

	during(func() { b.put("new", "the user's") })
	b.fails("write_file", write("new", "x"))
	b.holds("new", "the user's")

	during(func() { b.put("dir/f", "zebra\n") })
	b.fails("edit_file", edit("dir/f", "zebra", "x"), "changed while the call was being checked")
	b.holds("dir/f", "zebra\n")

	for _, elsewhere := range []string{"../outside", ".git"} {
		for tool, in := range map[string]args{"edit_file": edit("dir/f", "a", "X"), "read_file": at("dir/f"), "write_file": write("dir/g", "X"), "grep_search": {"pattern": "a", "path": "dir"}} {
			b.must(os.RemoveAll(b.path("dir")))
			b.put("dir/f", "a\n")
			during(func() {
				b.must(os.RemoveAll(b.path("dir")))
				b.must(os.Symlink(elsewhere, b.path("dir")))
			})
			b.fails(tool, in, "became a symlink")
			b.holds(elsewhere+"/f", "a\n")
		}
	}
}

func TestARefusedCallTellsNothingOfTheFile(t *testing.T) {
	b := newBench(t, map[string]string{".env": "PASSWORD=hunter2\n"})
	b.gate = refuse
	for _, in := range []args{edit(".env", "PASSWORD=hunter", "x"), edit(".env", "PASSWORD=hunter3", "x")} {
		if got := b.fails("edit_file", in); got != "refused" || b.asked.Reads[0] != b.path(".env") {
			t.Errorf("got %q after the gate saw %+v", got, b.asked)
		}
	}
	b.holds(".env", "PASSWORD=hunter2\n")
}
