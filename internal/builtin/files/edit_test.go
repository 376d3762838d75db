package files

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func TestEditChangesOnlyTheMatchedBytes(t *testing.T) {
	for _, c := range []struct{ name, file, old, new, want string }{
		{"mixed endings", "a=1\r\nb=2\r\nc=3\n", "a=1\nb=2", "a=1\nb=9", "a=1\r\nb=9\r\nc=3\n"},
		{"mixed endings inside the match", "a\r\nb\nc\r\n", "a\nb\nc\n", "new\na\nb\nC\n", "new\r\na\r\nb\nC\r\n"},
		{"lines added to CRLF", "a\r\nb", "b", "b\nc", "a\r\nb\r\nc"},
		{"match starts at an ending", "a\r\nb\r\n", "\nb", "", "a\r\n"},
		{"CRLF sent for LF", "a\nb\n", "a\r\nb", "a\r\nc", "a\nc\n"},
		{"CRLF sent for CRLF", "a\r\nb\r\n", "a\r\nb", "a\r\nc", "a\r\nc\r\n"},
		{"no final newline", "a\nb", "a", "z", "z\nb"},
		{"legacy bytes", "n := 1;\n// cr\xE8me \x81\n", "1", "2", "n := 2;\n// cr\xE8me \x81\n"},
		{"stray byte in UTF-8", "é é \xFF\nn=1\n", "n=1", "n=2", "é é \xFF\nn=2\n"},
		{"BOM", "\xEF\xBB\xBFn := 1;\n", "n := 1", "m := 2", "\xEF\xBB\xBFm := 2;\n"},
		{"UTF-16LE", wide("\uFEFFn := 1;\r\n// crème\r\n"), "1;\n", "2;\nx\n", wide("\uFEFFn := 2;\r\nx\r\n// crème\r\n")},
		{"UTF-16BE", "\xFE\xFF\x00a\x001", "1", "😀", "\xFE\xFF\x00a\xD8\x3D\xDE\x00"},
		{"literal text", "x = 1\n", "1", `$& $1 ${0} \1 \n %s`, "x = $& $1 ${0} \\1 \\n %s\n"},
		{"spaces for tabs", "func f() {\n\t\treturn heat\n}\n", "        return heat", "        return cold", "func f() {\n\t\treturn cold\n}\n"},
		{"new levels in tabs", "{\n\t\treturn heat\n}\n", "        return heat\n", "        if x {\n            return 0\n        }\n    }\n", "{\n\t\tif x {\n\t\t\treturn 0\n\t\t}\n\t}\n}\n"},
		{"two spaces for a tab", "if a {\n\tb\n}\n", "if a {\n  b\n}", "if a {\n  if c {\n    b\n  }\n}", "if a {\n\tif c {\n\t\tb\n\t}\n}\n"},
		{"Makefile recipe", "all:\r\n\tcc x.c\r\n", "all:\n    cc x.c", "all:\n    cc x.c\n    strip x", "all:\r\n\tcc x.c\r\n\tstrip x\r\n"},
		{"tabs for spaces", "def f():\n  if a:\n    b\n", "\tif a:\n\t\tb", "\tif a:\n\t\tif c:\n\t\t\tb", "def f():\n  if a:\n    if c:\n      b\n"},
		{"shifted block", "x\n    a\n    b", "a\nb\n", "a\nif c:\n    b\n", "x\n    a\n    if c:\n        b"},
		{"trailing blanks stay", "a  \n\nb\n", "a\n\nb", "a\n\nc", "a  \n\nc\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := newBench(t, map[string]string{"f": c.file})
			b.ok("edit_file", edit("f", c.old, c.new))
			b.holds("f", c.want)
		})
	}
}

func TestEditRefusesAndSaysWhy(t *testing.T) {
	for _, c := range []struct{ name, file, old, new, message string }{
		{"several matches", "x\ny\nx\n", "x", "z", "at lines 1, 3; add lines around it to pick one, or set replace_all"},
		{"matches in one line", "x x\nx\n", "x", "z", "3 times, at lines 1, 2;"},
		{"overlapping matches", "}\n}\n}\n", "}\n}\n", "", "at lines 1, 2"},
		{"several loose matches", "\tx\n\ty\n\t\tx\n", "  x", "  z", "at lines 1, 3; it does so only when indentation is ignored"},
		{"other nesting", "if a:\n    b\nc\n", "if a:\n  b\n  c", "x", "2|····b\n3|c"},
		{"near miss", "one\n\treturn heat + 1 \nthree\n", "return heat + 2", "x", "2|→return heat + 1·"},
		{"near miss among lookalikes", "row 77777 ends\nrow 777 ends\n", "raw 777 ends", "x", "2|row 777 ends"},
		{"invisible space", "total\u00A0due = 4\n", "total due = 4", "x", "total‹U+00A0›due"},
		{"line numbers pasted", "alpha beta\n", "1|alpha beta", "x", `Leave out the "N|"`},
		{"made already", "speed = 20\n", "speed = 10", "speed = 20", "new_string is there already"},
		{"nothing like it", "a\n", "zebra", "x", "No line is like it"},
		{"empty", "a\n", "", "x", "old_string is empty"},
		{"same", "a\n", "a", "a", "are the same"},
		{"lone surrogate", "\xFF\xFEa\x00\x00\xD8b\x00", "a", "c", "not valid utf-16le"},
		{"binary", "a\x00\x01\x02", "a", "b", "binary"},
		{"mask changed", "key=" + fakeKey + "\n", "key=[secret]", "KEY=[secret]", "hidden from you"},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := newBench(t, map[string]string{"f": c.file})
			b.fails("edit_file", edit("f", c.old, c.new), c.message)
			b.holds("f", c.file)
			if len(b.asked.Writes) > 0 {
				t.Error("the user would have been asked about an edit that cannot be made")
			}
		})
	}
}

func TestMissInALongBlockShowsTheWrongLine(t *testing.T) {
	var text strings.Builder
	for i := range 100 {
		fmt.Fprintf(&text, "line number %d\n", i+1)
	}
	b := newBench(t, map[string]string{"f": text.String()})
	b.fails("edit_file", edit("f", strings.Replace(text.String(), "number 70", "numero 70", 1), "x"), "70|line number 70")
}

func TestEditReportsWhatItDid(t *testing.T) {
	b := newBench(t, map[string]string{"f": "\tx = 1\r\ny\r\nx = 1\r\n"})
	b.files.opts.AfterEdit = func(_ context.Context, _, path string, _ []byte) string { return "checked " + path }
	res := b.call("edit_file", args{"path": "f", "old_string": "1", "new_string": "2", "replace_all": true})
	b.expect(false, res, []string{"in 2 places, at lines 1, 3.\nchecked " + b.path("f")})
	const diff = "--- a/f\n+++ b/f\n@@ -1,3 +1,3 @@\n-\tx = 1\n+\tx = 2\n y\n-x = 1\n+x = 2\n"
	if res.Diff != diff || b.asked.Diff != diff {
		t.Errorf("the result has\n%s\nand the question\n%s", res.Diff, b.asked.Diff)
	}
	b.ok("edit_file", edit("f", "  x = 2\ny", "  x = 3\ny"), "indentation was ignored")
	b.fails("edit_file", edit("none", "a", "b"), "does not exist")
	b.ok("edit_file", edit("new", "", "b"))
	b.holds("new", "b")
}

func TestEditWritesThroughALinkAndKeepsTheMode(t *testing.T) {
	b := newBench(t, map[string]string{"tools/go.sh": "echo 1\n", "../fixture": "echo 1\n"})
	b.must(os.Symlink("tools/go.sh", b.path("go.sh")))
	for i, mode := range []os.FileMode{0o755, 0o600, 0o444, 0o775 | os.ModeSetgid} {
		b.must(os.Chmod(b.path("tools/go.sh"), mode))
		b.ok("edit_file", edit("go.sh", fmt.Sprint(i+1), fmt.Sprint(i+2)))
		b.holds("tools/go.sh", fmt.Sprintf("echo %d\n", i+2))
		if info, err := os.Lstat(b.path("tools/go.sh")); err != nil || info.Mode() != mode {
			t.Errorf("mode %v became %v", mode, info.Mode())
		}
		if asks := b.asked.Risky != ""; asks != (mode == 0o444) || b.asked.Writes[0] != b.path("tools/go.sh") {
			t.Errorf("mode %v: the gate saw %+v", mode, b.asked)
		}
	}
	if link, err := os.Readlink(b.path("go.sh")); link != "tools/go.sh" {
		t.Errorf("the link is gone: %v", err)
	}
	if names, _ := os.ReadDir(b.path("tools")); len(names) != 1 {
		t.Errorf("files were left behind: %v", names)
	}

	b.must(os.Symlink(b.path("../fixture"), b.path("out")))
	b.ok("edit_file", edit("out", "1", "2"))
	b.holds("../fixture", "echo 2\n")
	if b.asked.Writes[0] != b.path("../fixture") {
		t.Errorf("the gate was not told that the link leaves the workspace: %v", b.asked.Writes)
	}
}

func TestEditKeepsExtendedAttributes(t *testing.T) {
	b := newBench(t, map[string]string{"f": "a"})
	if err := unix.Setxattr(b.path("f"), "user.tag", []byte("red"), 0); err != nil {
		t.Skip("this file system has none: ", err)
	}
	b.ok("edit_file", edit("f", "a", "b"))
	value := make([]byte, 3)
	if _, err := unix.Getxattr(b.path("f"), "user.tag", value); err != nil || string(value) != "red" {
		t.Errorf("got %q, %v", value, err)
	}
}
