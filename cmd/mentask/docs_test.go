package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"

	"github.com/mentask-go/mentask/internal/cli"
	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/textfile"
	"github.com/mentask-go/mentask/trust"
)

// TestDocs tries the examples and links of each page, in a workspace of its own.
//
//	console  each "$ " line is run and must print what follows; … stands for any text
//	sh       each mentask command and flag must exist
//	toml     must load as config.toml with no warning
//	json     must parse
//	go       a whole plugin must pass "plugins check"
func TestDocs(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	for _, page := range append(pages, "../../README.md", "../../CONTRIBUTING.md") {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			data, err := os.ReadFile(page)
			if err != nil {
				t.Fatal(err)
			}
			dirs := paths.Under(paths.Real("/", t.TempDir()))
			save(t, filepath.Join(dirs.Workspace, ".keep"), "")
			fence := regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```")
			for _, block := range fence.FindAllStringSubmatch(string(data), -1) {
				tryExample(t, dirs, block[1], block[2])
			}
			checkLinks(t, page, fence.ReplaceAllString(string(data), ""))
		})
	}
}

func tryExample(t *testing.T, dirs paths.Dirs, language, text string) {
	switch language {
	case "console":
		for _, step := range strings.Split("\n"+text, "\n$ ")[1:] {
			command, want, _ := strings.Cut(step, "\n")
			pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(want)), "…", ".*")
			if got := shell(t, dirs, command); !regexp.MustCompile(`(?s)\A` + pattern + `\z`).MatchString(got) {
				t.Errorf("$ %s\n%s\nbut the page says:\n%s", command, got, want)
			}
		}
	case "sh":
		checkCommands(t, text)
	case "toml":
		own := paths.Under(t.TempDir())
		save(t, own.UserConfig(), text)
		cfg, err := config.Load(config.Options{Dirs: own, Environ: []string{}, Trust: trust.NewStore(own.TrustFile(), own.Workspace, false)})
		if foreign := strings.Contains(text, "[mcp_servers."); !foreign && (err != nil || len(cfg.Warnings) > 0) {
			t.Errorf("%v %+v in:\n%s", err, cfg, text)
		}
	case "json":
		if err := textfile.DecodeJSON("the example", []byte(text), new(any)); err != nil {
			t.Errorf("%v in:\n%s", err, text)
		}
	case "go":
		if strings.Contains(text, "\npackage ") {
			save(t, filepath.Join(dirs.Workspace, "example.go"), text)
			shell(t, dirs, "mentask plugins check example.go")
		}
	}
}

func shell(t *testing.T, dirs paths.Dirs, command string) string {
	cmd := exec.Command("sh", "-c", command)
	binary, _ := exec.LookPath("mentask")
	cmd.Dir, cmd.Env = dirs.Workspace, []string{"HOME=" + dirs.Home, "PATH=" + filepath.Dir(binary) + ":/usr/bin:/bin"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Errorf("$ %s\n%s%v", command, out, err)
	}
	return strings.TrimSpace(string(out))
}

func checkCommands(t *testing.T, script string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		t.Fatalf("%v in:\n%s", err, script)
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		call, ok := node.(*syntax.CallExpr)
		if !ok || len(call.Args) == 0 || call.Args[0].Lit() != "mentask" {
			return true
		}
		var args []string
		for _, word := range call.Args[1:] {
			args = append(args, script[word.Pos().Offset():word.End().Offset()])
		}
		cmd, rest, err := cli.Root().Find(args)
		if err == nil {
			cmd.InitDefaultHelpFlag()
			cmd.InitDefaultVersionFlag()
			err = cmd.ParseFlags(rest)
		}
		if err == nil {
			err = cmd.ValidateArgs(cmd.Flags().Args())
		}
		if isGroup := cmd.HasSubCommands() && cmd.HasParent() && cmd.Use == cmd.Name(); err != nil || isGroup && cmd.Flags().NArg() > 0 {
			t.Errorf("mentask %s is no command: %v", strings.Join(args, " "), err)
		}
		return true
	})
}

func checkLinks(t *testing.T, page, prose string) {
	for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(prose, -1) {
		target := page
		if link[1] != "" {
			target = filepath.Join(filepath.Dir(page), link[1])
		}
		if _, err := os.Stat(target); err != nil {
			t.Errorf("broken link %s", link[0])
		} else if link[2] != "" {
			text, _ := os.ReadFile(target)
			if heading := `(?im)^#+ ` + strings.ReplaceAll(regexp.QuoteMeta(link[2]), "-", `\W+`) + `\W*$`; !regexp.MustCompile(heading).Match(text) {
				t.Errorf("no heading for the link %s", link[0])
			}
		}
	}
}

func save(t *testing.T, path, text string) {
	if err := textfile.WriteAtomic(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}
