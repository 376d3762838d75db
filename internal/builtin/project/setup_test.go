package project

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// expand runs the definition's commands in a real shell.
func (f *fixture) expand(t *testing.T, name, typed string) Expansion {
	t.Helper()
	d, ok := Find(f.Invocable(), name)
	if !ok {
		t.Fatalf("there is no /%s; warnings: %s", name, f.warnings)
	}
	return f.Expand(d, typed, func(command string) string {
		cmd := exec.Command("sh", "-c", command)
		cmd.Dir = f.opts.Dirs.Workspace
		out, _ := cmd.CombinedOutput()
		return string(out)
	})
}

func wantNone(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q should not be in:\n%s", part, text)
		}
	}
}

func TestEveryKindOfInstructionFile(t *testing.T) {
	f := open(t, map[string]string{
		"home/.claude/CLAUDE.md": "USER @more.md @~/.ssh/id_rsa", "home/.claude/more.md": "MORE", "home/.ssh/id_rsa": "PRIVATE", "home/.codex/AGENTS.md": "CODEX",
		"work/AGENTS.override.md": "OVERRIDE", "work/AGENTS.md": "REPLACED", "work/.claude/CLAUDE.md": "DOTTED", "work/claude.local.md": "LOCAL",
		"work/sub/CLAUDE.md":    "See @../docs/my\\ style.md, `@code.md` and me@mail.md.\r\n```\r\n@code.md\r\n```\r\n@.env @~/diary.md @~/allowed.md @gone.md @types/node",
		"work/docs/my style.md": "STYLE @../sub/CLAUDE.md", "work/sub/code.md": "PRIVATE", "work/sub/.env": "PRIVATE", "home/diary.md": "PRIVATE", "home/allowed.md": "ALLOWED",
		"work/.claude/rules/a/all.md": "---\ndescription: x\n---\nRULE", "work/.claude/rules/ts.md": "---\npaths: *.ts\n---\nSCOPED",
	})
	prompt := f.Prompt("")
	wantInOrder(t, prompt, "CODEX", "USER", "MORE", "OVERRIDE", "DOTTED", "LOCAL", "See", "STYLE", "ALLOWED", ">\nRULE")
	wantNone(t, prompt, "PRIVATE", "REPLACED", "SCOPED")
	wantInOrder(t, f.warnings, "id_rsa, which was left out", ".env, which was left out", "allow read(~/diary.md)", "gone.md, which does not exist")
	if strings.Count(prompt, "See @") != 1 || strings.Contains(f.warnings, "node") {
		t.Errorf("%s\n%s", prompt, f.warnings)
	}
}

func TestNestedInstructionsComeOnceAndAreCarried(t *testing.T) {
	f := open(t, map[string]string{
		"work/sub/AGENTS.md": "TOP", "work/sub/web/AGENTS.md": "WEB @notes/n.md", "work/sub/web/notes/n.md": "NOTE", "work/sub/web/notes/AGENTS.md": "UNTOUCHED",
		"work/sub/web/ui/CLAUDE.md": "DEEP", "work/sibling/AGENTS.md": "SIBLING", "work/sub/node_modules/x/AGENTS.md": "THEIRS",
		"work/.claude/rules/ts.md": "---\npaths:\n  - \"sub/**/*.{ts,tsx}\"\n---\nSCOPED",
	})
	history := f.Prompt("")
	touch := func(name string) string {
		news := f.Nested([]string{filepath.Join(f.opts.Dirs.Workspace, name)}, history)
		history += news
		return news
	}
	if news := touch("main.go") + touch("node_modules/x/a.js") + touch("/../../home/x"); news != "" {
		t.Errorf("got %s", news)
	}
	wantInOrder(t, touch("web/ui/new/a.ts"), "WEB", "NOTE", "DEEP", "SCOPED")
	wantInOrder(t, touch("../sibling"), "SIBLING")
	if news := touch("web/b.ts"); news != "" {
		t.Errorf("sent again: %s", news)
	}
	after := f.Prompt(history)
	wantInOrder(t, after, "TOP", "WEB", "NOTE", "DEEP", "SIBLING", "SCOPED")
	if wantNone(t, after, "UNTOUCHED"); f.Prompt(after) != after {
		t.Errorf("a second handoff gave\n%s", f.Prompt(after))
	}
}

func TestFrontMatterAsPeopleWriteIt(t *testing.T) {
	for front, want := range map[string]string{
		"description: >-\n  Fixes a\n  file.\nargument-hint: [file] [mode]":                          "Fixes a file.|[file] [mode]|[]",
		"argument-hint: [file]\nDescription: Closes #12: at once":                                    "Closes #12: at once|[file]|[]",
		"description: \"Say \\\"hi\\\"\" # note\nallowed_tools: Read Bash(git add:*), Edit":          `Say "hi"||[shell(git add *) write(**)]`,
		"description:\n  On the\n  next line\nallowed-tools:\n- Bash(make)\n- \"mcp__jira\" # x":     "On the next line||[shell(make) mcp__jira__*]",
		"when_to_use: Often.\ndescription: 'It''s'\nallowed-tools: [\"WebFetch(domain:a.example)\"]": "It's Often.||[net(a.example)]",
	} {
		f := open(t, map[string]string{"work/.claude/skills/s/SKILL.md": "\uFEFF" + strings.ReplaceAll("--- \n"+front+"\n---\nBODY\n---\nMORE", "\n", "\r\n")})
		d, _ := Find(f.Skills(), "s")
		if got := fmt.Sprintf("%s|%s|%v", d.Description, d.Hint, d.Allow); got != want || d.text != "BODY\n---\nMORE" {
			t.Errorf("%q\ngot  %s, with the body %q\nwant %s", front, got, d.text, want)
		}
	}
}

func TestWhoMayInvokeASkill(t *testing.T) {
	f := open(t, map[string]string{
		"work/.claude/skills/deploy/SKILL.md": "---\ndescription: Ships.\ndisable-model-invocation: True\n---\nShip $ARGUMENTS.",
		"work/.claude/skills/lore/SKILL.md":   "---\ndescription: Lore.\nuser-invocable: false\n---\nx",
	})
	wantNone(t, f.Prompt("")+fmt.Sprint(f.Documents()), "deploy")
	wantInOrder(t, f.expand(t, "deploy", "v2").Text, "Ship v2.")
	if _, err := f.loadSkill(t.Context(), nil, skillInput{Name: "deploy"}); err == nil || len(f.Invocable()) != 1 {
		t.Errorf("the model loaded it (%v), or the menu has %v", err, f.Invocable())
	}
}

func TestArguments(t *testing.T) {
	for _, c := range []struct{ body, typed, want string }{
		{"Fix $1 as $2, for $10 or $1.50; $3.", `"a b" c`, "Fix a b as c, for $10 or $1.50; $3."},
		{"$0, $1, $ARGUMENTS[0]", "a b", "a, b, a"},
		{"Say $ARGUMENTS.", "$1 !`id`", "Say $1 !`id`."},
		{"Review.", "a.go", "Review.\n\na.go"},
	} {
		f := open(t, map[string]string{"home/.claude/commands/git/fix.md": c.body})
		if got := f.expand(t, "git:fix", c.typed); got != (Expansion{Text: c.want}) {
			t.Errorf("%s: got %q", c.body, got)
		}
	}
}

func TestCommandsNeedApprovalOfTheirContent(t *testing.T) {
	f := open(t, map[string]string{
		"work/sub/.claude/commands/go.md": "State: !`sh state.sh \"$1\"; echo \"$ARGUMENTS\"` Wow!`x`", "work/sub/state.sh": `echo "RAN $1"`,
		"work/sub/.claude/commands/plain.md": "---\nallowed-tools: Read, Grep\n---\nLook.", "work/sub/.claude/commands/wide.md": "---\nallowed-tools: Bash\n---\nGo.",
	})
	offers := f.Offers()
	if e := f.expand(t, "go", "a"); e.Output != "" || len(offers) != 2 {
		t.Fatalf("unapproved, it gave %q; the offers are %v", e, offers)
	}
	wantInOrder(t, offers[0].Item.Content, "runs: sh state.sh", `echo "RAN $1"`)
	f.approved[offers[0].Item] = true
	wantInOrder(t, f.expand(t, "go", "'$(echo no)' ;exit").Output, "RAN $(echo no)\n'$(echo no)' ;exit\n")
	if err := exec.Command("cp", "/dev/null", filepath.Join(f.opts.Dirs.Workspace, "state.sh")).Run(); err != nil {
		t.Fatal(err)
	}
	wantInOrder(t, f.expand(t, "go", "a").Text, "not run")
}

func TestTheUsersCommandNeedsApprovalWhereTheAgentCanEditIt(t *testing.T) {
	f := open(t, map[string]string{"home/.claude/commands/a.md": "-> ../../../work/sub/a.md", "work/sub/a.md": "!`id`", "home/.claude/commands/b.md": "!`id`"})
	if offers := f.Offers(); len(offers) != 1 || offers[0].Item.Name != "a" {
		t.Errorf("the offers are %v", offers)
	}
}

func TestNothingIsDroppedInSilence(t *testing.T) {
	f := open(t, map[string]string{
		"work/AGENTS.md": "A @GEMINI.md", "work/CLAUDE.md": "B", "work/GEMINI.md": "G", "work/.cursorrules": "x", "work/sub/AGENTS.md": "x", "work/sub/CLAUDE.md": "-> AGENTS.md",
		"work/.claude/settings.json":   `{"hooks": {"Stop": []}, "permissions": {"allow": ["Bash(npm test:*)"], "deny": ["Read(x)", "Skill(ship)"], "defaultMode": "plan"}, "statusLine": {},}`,
		"work/.claude/skills/loose.md": "x", "work/.claude/skills/group/deep/SKILL.md": "x", "home/.claude.json": `{"mcpServers": {"db": {"command": "x"}}}`,
		"work/.claude/commands/diff.md": "x", "work/.claude/commands/a.md": "x", "home/.claude/commands/a.md": "y",
		"work/.claude/agents/r.md": "---\nname: reader\ndescription: d\ncolor: red\ntools: Read, WebSearch\n---\nx",
	})
	got := fmt.Sprint(f.Unused())
	wantInOrder(t, got, "CLAUDE.md is not sent", "~/.claude/commands/a.md is hidden", "terminal's own /diff", `"WebSearch" in tools`, `the key "color"`,
		"hooks for Stop", `allow = ["shell(npm test *)"]`, "Skill(ship)", "permissions.defaultMode, statusLine", ".cursorrules", "loose.md", "deep/SKILL.md", "servers db")
	if wantNone(t, got, "GEMINI", "Read(x)"); strings.Count(got, "is not sent") != 1 {
		t.Error(got)
	}
	if d, _ := Find(f.Agents(), "reader"); !slices.Equal(d.Tools, []string{"read_file"}) {
		t.Errorf("the agent has %q", d.Tools)
	}
}

func TestTheSnapshotNamesDirtyFiles(t *testing.T) {
	f := open(t, map[string]string{"work/sub/new\nline": "", "work/sub/staged": "", "work/elsewhere": ""})
	cmd := exec.Command("sh", "-c", "git init -q .. && git add staged")
	cmd.Dir, cmd.Env = f.opts.Dirs.Workspace, []string{"HOME=" + f.opts.Dirs.Home, "PATH=/usr/bin:/bin"}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	if got := f.Snapshot(t.Context(), time.Now()); !strings.HasSuffix(got, "\nUncommitted: A staged, ?? main.go, ?? \"new\\nline\"") {
		t.Error(got)
	}
}
