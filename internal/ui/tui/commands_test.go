package tui_test

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/internal/provider/modeltest"
)

func TestSettings(t *testing.T) {
	u := newUser(t, "")
	u.model.Add(modeltest.Reply{Reasoning: "Pondering.", Text: "Hello."}, modeltest.Reply{Text: "A path."})
	u.start()
	u.says("/help", "Commands", "/rewind", "Keys", "ctrl+o")
	u.says("/mode auto", "The mode is auto.")
	u.Type(shiftTab)
	u.sees("· readonly")
	u.Type("/mode" + enter)
	u.sees("▸ readonly")
	u.Type(down + enter)
	u.sees("The mode is manual.", idle)
	u.says("/mode wild", `"wild" is not one of: readonly, manual`)
	u.says("/level l0", "The level is L0.")
	u.says("/thinking high", "The thinking effort is high.")
	u.says("/thinking show", "Reasoning is printed.")
	u.Type("/model" + enter)
	u.sees("▸ compat:test")
	u.Type("anoth" + enter)
	u.sees("as PROVIDER:NAME")
	u.Type("compat:other" + enter)
	u.sees("The model is compat:other", idle)
	u.says("/theme light", "The theme is light")
	u.holds("../.config/mentask/config.toml", "\n[tui]\ntheme = \"light\"\n")
	u.says("/init", "Created .mentask/config.toml")
	u.says("/nope", "there is no command /nope")
	u.says("say hello", "Pondering.", "Hello.")
	u.sees("compat:other · manual · L0")
	if body := string(u.model.Requests()[0].Body); !strings.Contains(body, `"other"`) || !strings.Contains(body, `"high"`) {
		t.Errorf("the model or the effort did not reach the request: %.300s", body)
	}
	u.says("/etc/hosts is what?", "A path.")
	u.says("/stats", "filled by", "requests   2")
	u.Type("/exit" + enter)
	u.leaves(0)
}

func TestUndoRedoAndRewind(t *testing.T) {
	u := newUser(t, `
call write_file {"path":"a.txt","content":"one\n"}
say First.
call edit_file {"path":"a.txt","old_string":"one","new_string":"two"}
say Second.
say Again.`)
	u.start("--mode", "auto")
	u.says("/diff", "has changed no file")
	u.says("write one", "First.")
	u.says("make it two", "Second.")
	u.says("/diff", "a.txt", "+ two")
	u.says("/artifacts 1", "▾ Write a.txt", "+ one")
	u.says("/undo", "Undone", "a.txt")
	u.holds("a.txt", "one\n")
	u.says("/redo", "Redone")
	u.holds("a.txt", "two\n")

	u.write("a.txt", "mine\n")
	u.Type("/rewind" + enter)
	u.sees("▸ make it two\n  write one")
	u.Type(enter)
	u.sees("▸ both")
	u.Type(enter)
	u.sees("mine", "What about these files?", "▸ keep")
	u.Type(up + enter)
	u.sees("Files taken back", "Took back 1 turn", "❯ make it two\n")
	u.holds("a.txt", "one\n")
	u.Type(" please" + enter)
	u.sees("Again.", idle)
	if body := string(u.model.Requests()[4].Body); strings.Contains(body, "Second.") || !strings.Contains(body, "First.") {
		t.Errorf("the wrong turns were kept: %s", body)
	}
}

func TestConversations(t *testing.T) {
	u := newUser(t, "say Apples.\nreject apples\nsay Pears.")
	u.start()
	u.says("/resume", "no stored conversation")
	u.says("about apples", "Apples.")
	u.says("/clear", "a new conversation")
	u.says("about pears", "Pears.")
	u.says("/sessions", "just now  about pears", "just now  about apples")
	u.says("/sessions plums", `no conversation of this folder has "plums"`)
	u.Type("/resume" + enter)
	u.sees("▸ about pears", "about apples")
	u.Type("appl" + enter)
	u.sees("❯ /resume", "❯ about apples", "Apples.", "Resumed", idle)

	u.model.Answer(func(r modeltest.Request) modeltest.Reply {
		if strings.Contains(r.New(), "only the pips") {
			return modeltest.Reply{Text: "They spoke of apples."}
		}
		return modeltest.Reply{Text: strings.Repeat("x", 9000) + " Told."}
	})
	for _, prompt := range []string{"more", "still more", "and more"} {
		u.says(prompt, "Told.")
	}
	u.says("/compact only the pips")
	u.script("say Still here.")
	u.says("go on", "Still here.")
	if requests := u.model.Requests(); !strings.Contains(string(requests[len(requests)-1].Body), "They spoke of apples.") {
		t.Error("the summary did not replace the history")
	}
}

func TestMemoryAndSkills(t *testing.T) {
	u := newUser(t, "expect (?s)Use the skill release. for v2.*Tag it first\nsay Tagged.")
	u.write("../.config/mentask/skills/release/SKILL.md", "---\nname: release\ndescription: Cut a release\n---\nTag it first.\n")
	u.start()
	u.says("/memory", "no notes yet")
	u.says("/memory tests need make", "+ - tests need make")
	u.says("/memory", "• tests need make")
	u.says("/memory forget need make", "- - tests need make")
	u.Type("/rel")
	u.sees("▸ /release  Cut a release")
	u.Type(tab)
	u.sees("❯ /release\n")
	u.Type("for v2" + enter)
	u.sees("Tagged.")
}

func TestMCP(t *testing.T) {
	u := newUser(t, "expect Greet Ada\nsay Hello Ada.")
	self, err := os.Executable()
	u.must(err)
	u.write("../.config/mentask/mcp.json", `{"mcpServers": {"hi": {"command": "`+self+`", "args": ["serve-greeter"]}}}`)
	u.start()
	for !strings.Contains(u.says("/mcp", "MCP servers").Text, "hi  ready · 1 tool, 1 prompt") {
		if strings.Contains(u.sees().Text, "failed") {
			t.Fatal(u.sees().Text)
		}
	}
	u.says("/mcp tools hi", "mcp__hi__wave")
	u.says("/hi:greet Ada", "Hello Ada.")
	u.says("/mcp off hi", "hi is off.")
	u.says("/mcp", "hi  off")
}

func withoutModel(u *user) {
	u.env = slices.DeleteFunc(u.env, func(v string) bool { return strings.HasPrefix(v, "MENTASK_") })
}

func TestFirstRun(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only on Linux can a test keep the key out of the real keyring")
	}
	const wrong, right = "sk-wrong-0123456789", "sk-right-0123456789"
	u := newUser(t, "status 401 {\"error\":{\"message\":\"bad key\"}}\nsay OK\nsay Hello.")
	withoutModel(u)
	u.configure("[providers.deepseek]\nbase_url = '" + u.model.URL + "'\n")
	u.launch(u.command("mentask", "say hello"))
	for _, key := range []string{wrong, right} {
		u.sees("Where does your model run?", "▸ ")
		u.Type("deeps" + enter)
		u.sees("Paste your deepseek key")
		u.Type(bracketed(key + "\n"))
		u.sees("❯ •••")
		u.Type(enter)
		u.sees("nothing was saved")
	}
	s := u.sees("no keyring", "works, and is saved", "Hello.", idle)
	saved, err := os.ReadFile(filepath.Join(u.home, ".config/mentask/config.toml"))
	u.must(err)
	if strings.Contains(s.Raw+string(saved), "0123456789") || !strings.Contains(string(saved), `model = "deepseek:`) {
		t.Errorf("a key was shown, or the model is not saved:\n%s\n%s", s.Text, saved)
	}
	u.Type(ctrl('d'))
	u.leaves(0)
	u.launch(u.command("mentask"))
	u.sees(idle, "deepseek:")
}

func TestFirstRunWithOwnServer(t *testing.T) {
	u := newUser(t, "say OK")
	withoutModel(u)
	u.launch(u.command("mentask"))
	u.sees("Where does your model run?", "▸ ")
	u.Type(esc)
	if s := u.leaves(2); !strings.Contains(s.Text, "DEEPSEEK_API_KEY") {
		t.Errorf("giving up should say how else to set up a model:\n%s", s.Text)
	}

	u.launch(u.command("mentask"))
	for _, step := range [][2]string{{"▸ ", "compat"}, {"base URL", u.model.URL}, {"Its key", ""}} {
		u.sees(step[0])
		u.Type(step[1] + enter)
	}
	u.sees("compat:test works", idle, "compat:test · manual")

	u.script("say OK")
	u.Type("/auth local" + enter)
	u.sees("The server's address")
	u.Type(u.model.URL + enter)
	u.sees("❯ /auth local", "Found", "works", idle)
}
