package project

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/paths"
)

// collection gathers instruction files in order, each with its imports and none twice.
type collection struct {
	*Project
	files []source
	seen  map[string]bool // by real path
}

func (p *Project) newCollection() *collection {
	return &collection{Project: p, seen: map[string]bool{}}
}

// instructions are the files that every conversation starts with: the user's
// own, those of each folder from the git root down, and identity.md.
func (p *Project) instructions() *collection {
	c, d := p.newCollection(), p.opts.Dirs
	c.addFirst(d.Config, true, "AGENTS.override.md", "AGENTS.md")
	c.addFirst(filepath.Join(d.Home, ".codex"), true, "AGENTS.override.md", "AGENTS.md")
	c.addFirst(filepath.Join(d.Home, ".claude"), true, "CLAUDE.md")
	for _, dir := range p.folders() {
		c.addFolder(dir)
	}
	for _, r := range p.rules() {
		if len(r.globs) == 0 {
			c.add(r.source, 0)
		}
	}
	c.addFirst(d.Project(), false, "identity.md")
	return c
}

func (c *collection) addFolder(dir string) {
	c.addFirst(dir, false, "AGENTS.override.md", "AGENTS.md", "CLAUDE.md")
	c.addFirst(filepath.Join(dir, ".claude"), false, "CLAUDE.md")
	c.addFirst(dir, false, "AGENTS.local.md")
	c.addFirst(dir, false, "CLAUDE.local.md")
}

// addFirst adds the first of the named files that has any text.
func (c *collection) addFirst(dir string, fromUser bool, names ...string) {
	for _, name := range names {
		if f, ok := c.read(findAnyCase(dir, name), fromUser); ok {
			c.add(f, 0)
			return
		}
	}
}

func (c *collection) add(f source, depth int) {
	target := paths.Real("/", f.path)
	if c.seen[target] {
		return
	}
	c.seen[target], c.files = true, append(c.files, f)
	for _, name := range Mentions(f.text) {
		path := filepath.Join(filepath.Dir(f.path), name)
		if rest, ok := strings.CutPrefix(name, "~/"); ok {
			path = filepath.Join(c.opts.Dirs.Home, rest)
		} else if filepath.IsAbs(name) {
			path = filepath.Clean(name)
		} else if _, err := os.Lstat(path); err != nil { // a linked file's imports are relative to its target
			path = filepath.Join(filepath.Dir(target), name)
		}
		leftOut := func(why string) {
			c.opts.Warn(fmt.Sprintf("%s imports %s, which %s", c.show(f.path), quoteName(name), why))
		}
		switch info, err := os.Stat(path); {
		case err != nil && strings.HasSuffix(strings.ToLower(name), ".md"):
			leftOut("does not exist")
		case err != nil || info.IsDir() || c.seen[paths.Real("/", path)]: // most such words are people or packages
		case depth == limits.ImportDepth || len(c.files) >= limits.InstructionFiles:
			leftOut(fmt.Sprintf("was left out: imports go %d deep, and to %d files", limits.ImportDepth, limits.InstructionFiles))
		case c.opts.Secret(path) || c.opts.Secret(paths.Real("/", path)):
			leftOut("was left out: it is a secret path, or a rule keeps it from being read")
		default:
			if imported, ok := c.read(path, f.fromUser); ok {
				c.add(imported, depth+1)
			}
		}
	}
}

// Mentions lists the paths that Markdown names after an "@", outside code.
func Mentions(text string) (names []string) {
	fenced := false
	for line := range strings.Lines(text) {
		if start := strings.TrimSpace(line); strings.HasPrefix(start, "```") || strings.HasPrefix(start, "~~~") {
			fenced = !fenced
		}
		if fenced || !strings.Contains(line, "@") {
			continue
		}
		for i, part := range strings.Split(strings.ReplaceAll(line, `\ `, "\x00"), "`") {
			for word := range strings.FieldsSeq(part) {
				name, ok := strings.CutPrefix(strings.TrimLeft(word, "(*"), "@")
				name, _, _ = strings.Cut(name, "#")
				if name = strings.TrimRight(name, ".,;:!?)*"); ok && name != "" && i%2 == 0 {
					names = append(names, strings.ReplaceAll(name, "\x00", " "))
				}
			}
		}
	}
	return names
}

// ruleFile is a file of a rules folder. With globs, which start at dir, it
// applies only to the files that they match.
type ruleFile struct {
	source
	dir   string
	globs []string
}

func (p *Project) rules() (all []ruleFile) {
	for _, folder := range slices.Backward(p.setupDirs("rules", true)) {
		for _, path := range p.markdownBelow(folder.dir) {
			f, ok := p.read(path, folder.fromUser)
			if !ok {
				continue
			}
			r := ruleFile{source: f, dir: folder.base}
			var fields []field
			fields, r.text, _ = splitFrontMatter(f.text)
			for _, field := range fields {
				if field.name() == "paths" || field.name() == "globs" {
					r.globs = field.list()
				}
			}
			if slices.ContainsFunc(r.globs, func(glob string) bool { return !doublestar.ValidatePattern(glob) }) {
				p.opts.Warn(p.show(path) + " has a malformed glob in its paths, so it is always sent")
				r.globs = nil
			}
			all = append(all, r)
		}
	}
	return all
}

func (r ruleFile) applies(path string) bool {
	rel, ok := strings.CutPrefix(path, r.dir+"/")
	return ok && slices.ContainsFunc(r.globs, func(glob string) bool {
		if !strings.Contains(glob, "/") {
			glob = "**/" + glob
		}
		glob = strings.Trim(strings.TrimPrefix(glob, "./"), "/")
		return doublestar.MatchUnvalidated(glob, rel) || doublestar.MatchUnvalidated(glob+"/**", rel)
	})
}

// markdownBelow lists the Markdown files in a folder and those below it. It
// follows links, since people share these folders that way.
func (p *Project) markdownBelow(dir string) (files []string) {
	seen := map[string]bool{}
	var visit func(dir string)
	visit = func(dir string) {
		entries, _ := os.ReadDir(dir) // most of these folders do not exist
		if len(entries) == 0 || seen[paths.Real("/", dir)] {
			return
		}
		seen[paths.Real("/", dir)] = true
		for _, e := range entries {
			switch path := filepath.Join(dir, e.Name()); {
			case len(files)+len(seen) > limits.SetupFiles:
				p.opts.Warn(fmt.Sprintf("only the first %d files and folders of one kind of set-up are read; %s is past that", limits.SetupFiles, p.show(dir)))
				return
			case strings.HasPrefix(e.Name(), "."):
			case strings.EqualFold(filepath.Ext(path), ".md"):
				files = append(files, path)
			case e.IsDir() || e.Type() == fs.ModeSymlink:
				visit(path)
			}
		}
	}
	visit(dir)
	return files
}

// Nested returns the instructions that apply to the absolute paths that a
// conversation has touched, except those that its history holds already.
func (p *Project) Nested(touched []string, history string) string {
	c := p.collectBelow(touched, func(r ruleFile) bool { return slices.ContainsFunc(touched, r.applies) })
	return p.render(slices.DeleteFunc(c.files, func(f source) bool { return strings.Contains(history, p.openingTag("instructions", f)) }))
}

// alreadySent returns the current text of the nested instructions that history
// holds.
func (p *Project) alreadySent(history string) []source {
	var sent []string
	for _, rest := range strings.Split(history, "<instructions file=")[1:] {
		quoted, _ := strconv.QuotedPrefix(rest)
		if name, err := strconv.Unquote(quoted); err == nil {
			sent = append(sent, filepath.Join(p.opts.Dirs.Workspace, name), filepath.Clean(name))
		}
	}
	if len(sent) == 0 {
		return nil
	}
	wasSent := func(f source) bool { return strings.Contains(history, p.openingTag("instructions", f)) }
	c := p.collectBelow(sent, func(r ruleFile) bool { return wasSent(r.source) })
	return slices.DeleteFunc(c.files, func(f source) bool { return !wasSent(f) })
}

// collectBelow collects the instruction files of the folders on the way to some
// paths, and the rules that applies picks. It skips folders of third-party packages.
func (p *Project) collectBelow(touched []string, applies func(ruleFile) bool) *collection {
	c, visited := p.newCollection(), map[string]bool{}
	for _, path := range touched {
		rel, inside := strings.CutPrefix(path, p.root+"/")
		dir := p.root
		for name := range strings.SplitSeq(rel, "/") {
			if !inside || slices.Contains([]string{".git", ".claude", "node_modules", "site-packages", "vendor"}, name) {
				break
			}
			if dir = filepath.Join(dir, name); visited[dir] || paths.Within(dir, p.opts.Dirs.Workspace) {
				continue
			}
			if info, err := os.Stat(dir); err != nil || !info.IsDir() {
				break
			}
			visited[dir] = true
			c.addFolder(dir)
			if hidden, ok := c.shadowedClaudeFile(dir); ok {
				p.opts.Warn(hidden.String())
			}
		}
	}
	for _, r := range p.rules() {
		if len(r.globs) > 0 && applies(r) {
			c.add(r.source, 0)
		}
	}
	return c
}

// shadowedClaudeFile reports a CLAUDE.md that is not sent because of an AGENTS.md
// beside it, unless it only repeats or refers to that file.
func (c *collection) shadowedClaudeFile(dir string) (Unused, bool) {
	f, ok := c.read(findAnyCase(dir, "CLAUDE.md"), false)
	text := strings.TrimSpace(f.text)
	onlyRefers := !strings.Contains(text, "\n") && strings.Contains(text, "AGENTS.md")
	if !ok || onlyRefers || c.seen[paths.Real("/", f.path)] || slices.ContainsFunc(c.files, func(sent source) bool { return sent.text == f.text }) {
		return Unused{}, false
	}
	return Unused{c.show(f.path) + " is not sent, since the AGENTS.md beside it is", `to send both, add the line "@CLAUDE.md" to AGENTS.md`}, true
}

// render joins the files within the size limit. It cuts the outer files first, since
// the nearest matters most.
func (p *Project) render(files []source) string {
	parts, room := make([]string, len(files)), limits.InstructionBytes
	for i, f := range slices.Backward(files) {
		size := len(f.text)
		if size > room {
			p.opts.Warn(fmt.Sprintf("%s was cut: instruction files may take %d kB together", p.show(f.path), limits.InstructionBytes>>10))
			f.text = strings.ToValidUTF8(f.text[:room], "") + "\n[cut: read the file for the rest]"
		}
		parts[i], room = p.section("instructions", f), max(room-size, 0)
	}
	return strings.Join(parts, "\n\n")
}
