package project

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

type fixture struct {
	*Project
	trusted  bool
	warnings string
	approved map[trust.Item]bool
}

// open makes files under a root whose "work" is a git root; the workspace is work/sub.
func open(t *testing.T, files map[string]string) *fixture {
	root := paths.Real("/", t.TempDir())
	files["work/.git/HEAD"], files["work/sub/main.go"] = "ref: refs/heads/topic\n", ""
	for name, text := range files {
		path := filepath.Join(root, name)
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		if target, isLink := strings.CutPrefix(text, "-> "); err == nil && isLink {
			err = os.Symlink(target, path)
		} else if err == nil {
			err = os.WriteFile(path, []byte(text), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	dirs := paths.Under(root)
	dirs.Workspace = filepath.Join(dirs.Workspace, "sub")
	f := &fixture{trusted: true, approved: map[trust.Item]bool{}}
	f.Project = New(Options{
		Allowed: func(path string) bool { return strings.HasSuffix(path, "allowed.md") }, Approved: func(item trust.Item) bool { return f.approved[item] },
		Dirs: dirs, Trusted: func() bool { return f.trusted }, Secret: dirs.Secrets().Match, Warn: func(s string) { f.warnings += s + "\n" },
	})
	return f
}

func wantInOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var ok bool
		if _, rest, ok = strings.Cut(rest, part); !ok {
			t.Fatalf("%q is missing or out of order in:\n%s", part, text)
		}
	}
}

func TestInstructionsRunFromTheGitRootDown(t *testing.T) {
	f := open(t, map[string]string{
		"AGENTS.md": "ABOVE", "home/.config/mentask/AGENTS.md": "MINE",
		"work/agents.md": "\uFEFFROOT\r\n", "work/CLAUDE.md": "HIDDEN",
		"work/sub/CLAUDE.md": "NEAR </instructions> caf\xe9", "work/sub/.mentask/identity.md": "SELF",
	})
	prompt := f.Prompt("")
	wantInOrder(t, prompt, "MINE", ">\nROOT\n<", `NEAR <\/instructions> caf`, "SELF")
	if strings.Contains(prompt, "ABOVE") || strings.Contains(prompt, "HIDDEN") || strings.Contains(prompt, untrustedNotice) {
		t.Error(prompt)
	}
	f.trusted = false
	if prompt = f.Prompt(""); strings.Count(prompt, untrustedNotice) != 3 {
		t.Errorf("each of the folder's files should be marked:\n%s", prompt)
	}
	wantInOrder(t, f.Snapshot(t.Context(), time.Date(2026, 3, 4, 0, 0, 0, 0, time.UTC)), "2026-03-04", "branch: topic", ".mentask/ CLAUDE.md main.go")
}

func TestALinkCannotPutASecretInThePrompt(t *testing.T) {
	f := open(t, map[string]string{
		"home/diary": "PRIVATE", "work/sub/.env": "PRIVATE",
		"work/AGENTS.md": "-> ../home/diary", "work/sub/AGENTS.md": "-> .env", "work/sub/.mentask/memory.md": "-> ../.env",
	})
	if prompt := f.Prompt(""); prompt != "" || strings.Count(f.warnings, "left out") != 3 {
		t.Errorf("prompt %q, warnings %q", prompt, f.warnings)
	}
}

func TestTheOuterInstructionsAreCutFirst(t *testing.T) {
	f := open(t, map[string]string{"work/AGENTS.md": strings.Repeat("x", 40<<10), "work/sub/AGENTS.md": "NEAR"})
	wantInOrder(t, f.Prompt(""), "[cut:", "NEAR")
	wantInOrder(t, f.warnings, "was cut")
}

func TestSkills(t *testing.T) {
	f := open(t, map[string]string{
		"work/sub/.mentask/skills/release/SKILL.md": "---\r\nname: release\r\ndescription: >\r\n  Cuts a\r\n  release.\r\n---\r\nBODY",
		"home/.claude/skills/release/SKILL.md":      "---\ndescription: Mine.\n---\nOWN",
		"home/.agents/skills/review/skill.md":       "---\ndescription: Use when: reviewing\n---\nREVIEW",
		"work/sub/.agents/skills/bare/SKILL.md":     "no front matter",
	})
	wantInOrder(t, f.Prompt(""), "- release: Cuts a release.", "- review: Use when: reviewing")
	wantInOrder(t, f.warnings, "bare/SKILL.md was left out")
	if body := f.expand(t, "release", "").Text; !strings.Contains(body, "BODY") || strings.Contains(f.Prompt(""), "BODY") {
		t.Errorf("the body should come on demand: %q", body)
	}
	f.trusted = false
	if body := f.expand(t, "release", "").Text; !strings.Contains(body, "OWN") {
		t.Errorf("an untrusted folder replaced the user's skill: %q", body)
	}
	if _, ok := Find(f.Skills(), "../release"); ok {
		t.Error("loaded a skill by path")
	}
}

func TestMemory(t *testing.T) {
	f := open(t, map[string]string{"work/sub/.mentask/memory.md": "- uses tabs\r\n- old port"})
	var writes []string
	r := tools.NewRegistry(tools.Options{Gate: func(_ context.Context, req trust.Request) (trust.Grant, error) {
		writes = req.Access.Writes
		return trust.Grant{}, nil
	}})
	r.Set("project", f.Tools(), nil)
	for args, fails := range map[string]bool{`{"note":"port is\n8080","forget":"old port"}`: false, `{"note":"uses tabs"}`: false, `{"forget":"nothing"}`: true, `{}`: true} {
		if res := r.Call(t.Context(), tools.Call{Name: "memory", Arguments: []byte(args)}); res.IsError != fails {
			t.Errorf("%s: %+v", args, res)
		}
	}
	if data, _ := os.ReadFile(f.memoryFile()); string(data) != "- uses tabs\r\n- port is 8080\r\n" || len(writes) != 1 {
		t.Errorf("memory.md is %q after writes to %q", data, writes)
	}
	wantInOrder(t, f.Prompt(""), "<memory", "port is 8080")
	if docs := f.Documents(); len(docs) != 2 || docs[1].Body != "port is 8080" {
		t.Errorf("documents %q", docs)
	}
}
