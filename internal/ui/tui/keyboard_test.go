package tui_test

import (
	"strings"
	"testing"

	"github.com/mentask-go/mentask/internal/ui/tui/termtest"
)

func TestControlKeysWorkOnACyrillicLayout(t *testing.T) {
	u := newUser(t, "")
	u.start()
	if raw := u.sees().Raw; !strings.Contains(raw, "\x1b[>5u") && !strings.Contains(raw, "\x1b[=5;1u") {
		t.Errorf("the terminal was not asked for each key's place: %q", raw)
	}
	u.Type("один два")
	u.sees("❯ один два")
	u.Type("\x1b[1094::119;5u") // ctrl with the key of "ц", which is at the place of "w"
	u.Type("три")
	u.sees("❯ один три")
}

func TestTheCursorIsAtThePromptAfterAPrint(t *testing.T) {
	u := newUser(t, "")
	atPrompt := func(s termtest.Screen) bool {
		return s.Cursor.X == 2 && strings.HasPrefix(s.Lines[s.Cursor.Y].String(), idle)
	}
	u.start()
	u.sees("mentask", idle)
	u.until("the cursor at the first prompt", atPrompt)
	u.says("/diff", "has changed no file")
	u.until("the cursor at the second prompt", atPrompt)
}
