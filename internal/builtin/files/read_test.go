package files

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/mentask-go/mentask/internal/limits"
)

func TestReadShowsEveryEncodingAlike(t *testing.T) {
	for name, file := range map[string]string{
		"plain": "è\n\tb\n", "CRLF": "è\r\n\tb\r\n", "BOM": "\uFEFFè\n\tb", "UTF-16": wide("\uFEFFè\r\n\tb\r\n"),
	} {
		if got := newBench(t, map[string]string{"f": file}).ok("read_file", at("f")); !strings.HasSuffix(got, "1|è\n2|\tb") {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func TestReadPages(t *testing.T) {
	b := newBench(t, map[string]string{"f": "a\nb\nc\n", "empty": "", "wide": strings.Repeat(strings.Repeat("é", 500)+"\n", 100)})
	b.gives("read_file", args{"path": "f", "offset": 2, "limit": 1}, "2|b", "[Lines 2-2 of 3. Go on with offset 3.]")
	b.gives("read_file", args{"path": "f", "offset": 3}, "3|c")
	b.gives("read_file", at("empty"), "[The file is empty.]")
	b.fails("read_file", args{"path": "f", "offset": 4}, "past the end: f has 3 lines")
	b.fails("read_file", args{"path": "f", "offset": -1}, "negative")
	if got := b.ok("read_file", at("wide"), "Lines 1-45 of 100"); strings.Contains(got, "left out") {
		t.Error("the registry had to cut the page")
	}
}

func TestHugeFilesAreReadAsStreamsAndNotEdited(t *testing.T) {
	b := newBench(t, map[string]string{"log": "first\n" + strings.Repeat("x", limits.EditBytes) + "\nlast\n"})
	b.gives("read_file", args{"path": "log", "limit": 1}, "1|first", "[Lines 1-1 of a large file. Go on with offset 2.]")
	b.ok("read_file", args{"path": "log", "offset": 2}, "the line has 16777217 bytes]\n3|last")
	b.fails("edit_file", edit("log", "first", "x"), "over 16 MiB")
	b.gives("grep_search", args{"pattern": "first|last"}, "log:1:first", "log:3:last")
}

func TestACutNeverShowsHalfASecret(t *testing.T) {
	for pad := limits.PageLineBytes - len(fakeKey); pad < limits.PageLineBytes; pad += 4 {
		b := newBench(t, map[string]string{"f": strings.Repeat("x", pad) + fakeKey + strings.Repeat("y", limits.PageBytes)})
		if strings.Contains(b.ok("read_file", at("f")), "fak") {
			t.Errorf("read shows it after %d bytes", pad)
		}
	}
	b := newBench(t, map[string]string{"f": "pin" + strings.Repeat("x", limits.SearchLineBytes-10) + fakeKey + "yyyyyyyy"})
	if got := b.ok("grep_search", args{"pattern": "pin"}); strings.Contains(got, "fak") {
		t.Errorf("search shows it: %s", got)
	}
}

func TestReadKnowsWhatIsNotText(t *testing.T) {
	var picture bytes.Buffer
	b := newBench(t, map[string]string{"a.out": "\x7fELF\x02\x01\x01\x00\x00\x00", "dir/Main.go": "x", "gif.txt": "GIF89a is a format\n"})
	b.must(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))))
	b.put("shot", picture.String())
	b.put("huge.png", picture.String()+strings.Repeat("\x00", limits.ImageBytes))
	b.must(syscall.Mkfifo(b.path("pipe"), 0o600))
	for path, message := range map[string]string{
		"a.out": "binary file", "pipe": "not a regular file", "dir": "use list_dir", "shot": "does not take images",
		"dir/main.ts": `its folder has ["Main.go"]`, "none/x": "does not exist",
	} {
		b.fails("read_file", at(path), message)
	}
	b.files.opts.Images = func(string) bool { return true }
	if res := b.call("read_file", at("shot")); len(res.Images) != 1 || res.Images[0].MediaType != "image/png" || !bytes.Equal(res.Images[0].Data, picture.Bytes()) {
		t.Errorf("got %+v", res)
	}
	b.fails("read_file", at("huge.png"), "smaller copy")
	b.gives("read_file", at("gif.txt"), "1|GIF89a is a format")
}

func TestLookAlikeNames(t *testing.T) {
	b := newBench(t, map[string]string{"shot 4.10\u202FPM.txt": "shot", "cafe\u0301/cafe\u0301.md": "menu", "a\u00A0b": "one", "a\u202Fb": "two"})
	b.gives("read_file", at("shot 4.10 PM.txt"), `[The real name is "shot 4.10\u202fPM.txt".]`, "1|shot")
	b.ok("edit_file", edit("caf\u00E9/caf\u00E9.md", "menu", "carte"))
	b.holds("cafe\u0301/cafe\u0301.md", "carte")
	b.fails("read_file", at("a b"), `"a\u00a0b"`, `"a\u202fb"`)
	b.fails("write_file", write("a b", "x"), "several names")
	b.put("a b", "exact")
	b.gives("read_file", at("a b"), "1|exact")
}

func TestTheGateSeesBothTheLinkAndItsTarget(t *testing.T) {
	b := newBench(t, map[string]string{"config/dev": "x", "../home/notes": "y"})
	b.must(os.Symlink("config/dev", b.path(".env")))
	b.ok("read_file", at(".env"))
	if got := b.asked.Reads; len(got) != 2 || got[0] != b.path("config/dev") || got[1] != b.path(".env") {
		t.Errorf("got %q", got)
	}
	b.gives("read_file", at("~/notes"), "1|y")
}
