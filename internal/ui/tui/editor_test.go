package tui_test

import (
	"bytes"
	"image"
	"image/png"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/internal/ui/tui/termtest"
)

func TestPasteIsOneDraft(t *testing.T) {
	const text = "oak\r\n/elm\r\n\tash"
	for name, keys := range map[string]string{"bracketed": bracketed(text), "bare": text, "bare with a last newline": text + "\r\n"} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t, `expect ^look:oak\n/elm\n\tash\b`+"\nsay Trees.")
			u.start()
			u.Type("look:")
			u.sees("❯ look:")
			u.Type(keys)
			u.sees("❯ look:oak\n  /elm\n      ash\n")
			u.Type(ctrl('e')) // ends the paste, as a pause would
			if len(u.model.Requests()) > 0 {
				t.Fatal("the paste was sent by itself")
			}
			u.Type(enter)
			u.sees("Trees.")
		})
	}
}

func TestWideCharacters(t *testing.T) {
	u := newUser(t, "")
	u.columns = 20
	u.start()
	caretAfter := func(row string, x int) {
		t.Helper()
		u.until(row, func(s termtest.Screen) bool {
			return s.Cursor.X == x && strings.TrimRight(s.Lines[s.Cursor.Y].String(), " ") == row
		})
	}
	u.Type("春の川 바다 ok")
	caretAfter("❯ 春の川 바다 ok", 16)
	u.Type("👩‍👩‍👧!" + left + backspace)
	caretAfter("❯ 春の川 바다 ok!", 16)
	u.Type(strings.Repeat(left, 4) + backspace)
	caretAfter("❯ 春の川 다 ok!", 9)
	u.Type(ctrl('e') + " 森林")
	caretAfter("  森林", 6)
}

func TestHistoryAndItsSearch(t *testing.T) {
	u := newUser(t, "say One.\nsay Two.")
	u.start()
	u.says("first apple", "One.")
	u.Type(`second \` + enter)
	u.sees(`❯ second` + "\n")
	u.Type(ctrl('e') + "pear" + enter)
	u.sees("❯ second\n  pear", "Two.", idle)
	u.Type(ctrl('d'))
	u.leaves(0)

	u.start()
	u.Type(up)
	u.sees("❯ second\n  pear")
	u.Type(ctrl('r') + "APP")
	u.sees("Search earlier prompts", "▸ first apple")
	u.Type(enter)
	u.sees("❯ first apple")
}

func TestMenus(t *testing.T) {
	u := newUser(t, `expect (?s)read @"docs/my notes.md".*the gist`+"\nsay Read.")
	u.write("docs/my notes.md", "the gist\n")
	u.write("denotes.go", "")
	u.start()
	u.Type("/re")
	u.sees("❯ /re\n", "/resume")
	u.golden("menu")
	u.Type(down + down + tab)
	u.sees("❯ /resume\n")
	u.Type(ctrl('c') + "read @notes.m")
	u.sees("▸ docs/my notes.md")
	u.Type(enter)
	u.sees(`❯ read @"docs/my notes.md"`)
	u.Type(enter)
	u.sees("✓ Read docs/my notes.md", "Read.")
}

func TestMentionedSecretIsAskedAbout(t *testing.T) {
	u := newUser(t, "reject hunter2\nsay No idea.")
	u.write(".env", "PASSWORD=hunter2\n")
	u.start("what is in @.env")
	u.sees("? Read", asking)
	u.Type("n")
	u.sees("instead?")
	u.Type(enter)
	u.sees("No idea.")
}

func TestImageByPath(t *testing.T) {
	u := newUser(t, "expect data:image/png;base64\nsay A square.")
	u.configure("[models.'compat:test']\nimages = true\n")
	var picture bytes.Buffer
	u.must(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))))
	u.write("../Screen Shot.png", picture.String())
	u.start()
	u.says(`what is ~/Screen\ Shot.png?`, "A square.")
}

func TestShellCommand(t *testing.T) {
	u := newUser(t, "expect (?s)The user ran `seq 6 | tee out`.*6\nsay Six.")
	u.start()
	u.says("!seq 6 | tee out", "1\n2\n3\n4\n5\n6\n")
	u.holds("out", "1\n2\n3\n4\n5\n6\n")
	u.says("how many?", "Six.")
}

func TestOutsideEditor(t *testing.T) {
	u := newUser(t, "")
	u.write("edit.sh", `[ -t 0 ] && [ -t 1 ] && printf ' edited\r\nthere\n' >>"$1" && ! grep -q fail "$1"`)
	u.env = append(u.env, "EDITOR=sh edit.sh")
	u.start()
	u.Type("draft" + ctrl('g'))
	u.sees("❯ draft edited\n  there\n")
	u.Type(" fail" + ctrl('g'))
	u.sees("The draft is unchanged", "❯ draft edited\n  there fail\n")
}
