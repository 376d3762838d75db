package project

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/mentask-go/mentask/internal/policy/shell"
)

var (
	// inlineCommand matches !`COMMAND` at the start of a word, or a block fenced with ```!.
	inlineCommand = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("(?m)(?:^|[ \t(])!`([^`\n]+)`|^```!\n((?s:.*?))\n```")
	})
	placeholder = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\$ARGUMENTS\[\d+\]|\$ARGUMENTS\b|\$\{ARGUMENTS\}|\$\d(?:[.,]?\d+)?`)
	})
	argumentWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"([^"]*)"|'([^']*)'|(\S+)`) })
)

func (d Definition) inlineCommands() (commands []string) {
	if d.Kind == Agent || !strings.Contains(d.text, "!`") && !strings.Contains(d.text, "```!") {
		return nil
	}
	for _, m := range inlineCommand().FindAllStringSubmatch(d.text, -1) {
		commands = append(commands, m[1]+m[2])
	}
	return commands
}

func (d Definition) expandFolders(text, root string) string {
	return strings.NewReplacer("${CLAUDE_SKILL_DIR}", filepath.Dir(d.path), "${CLAUDE_PROJECT_DIR}", root).Replace(text)
}

// arguments are the text after "/NAME", as typed and as words.
type arguments struct {
	typed string
	words []string
	// first is the number of the first word: 1, unless the text uses $0.
	first int
	// used is set once a placeholder has taken an argument.
	used bool
}

// index returns which word a placeholder stands for, or -1 for all of them. It
// reports false if there is no such word, as for the price "$10".
func (a *arguments) index(match string) (int, bool) {
	if number, ok := strings.CutPrefix(match, "$ARGUMENTS["); ok {
		i, err := strconv.Atoi(strings.TrimSuffix(number, "]"))
		return i, err == nil && i < len(a.words)
	}
	if len(match) == len("$1") {
		i := int(match[1]-'0') - a.first
		return i, i >= 0 && i < len(a.words)
	}
	return -1, strings.Contains(match, "ARGUMENTS")
}

func (a *arguments) fillText(text string) string {
	return placeholder().ReplaceAllStringFunc(text, func(match string) string {
		i, ok := a.index(match)
		if a.used = a.used || ok; !ok {
			return match
		} else if i < 0 {
			return a.typed
		}
		return a.words[i]
	})
}

// fillCommand passes the arguments to the shell as variables, so that they never run
// as code.
func (a *arguments) fillCommand(command string) string {
	var setup []string
	command = placeholder().ReplaceAllStringFunc(command, func(match string) string {
		i, ok := a.index(match)
		if a.used = a.used || ok; ok && i < 0 {
			setup = append(setup, "ARGUMENTS="+shell.Join([]string{a.typed}))
		} else if ok {
			setup = append(setup, "set -- "+shell.Join(a.words))
			if match != fmt.Sprint("$", i+1) {
				return fmt.Sprintf("${%d}", i+1)
			}
		}
		return match
	})
	slices.Sort(setup)
	return strings.Join(append(slices.Compact(setup), command), "; ")
}

// Expansion is a skill or command, ready to be sent.
type Expansion struct {
	// Text has the arguments filled in. It is marked if its folder is not trusted.
	Text string
	// Output is what its commands printed, which is data and not the user's words.
	Output string
}

// Expand fills in a skill or command. Run runs one of its commands and returns
// the output; without approval it is not called.
func (p *Project) Expand(d Definition, typed string, run func(command string) string) Expansion {
	text := d.expandFolders(d.text, p.root)
	a := &arguments{typed: typed, first: 1}
	for _, m := range argumentWord().FindAllStringSubmatch(typed, -1) {
		a.words = append(a.words, m[1]+m[2]+m[3])
	}
	if slices.Contains(placeholder().FindAllString(inlineCommand().ReplaceAllString(text, ""), -1), "$0") {
		a.first = 0
	}

	// Commands are found before arguments go in, so that an argument cannot add one.
	var body, output strings.Builder
	approved, at := p.Approved(d), 0
	for _, m := range inlineCommand().FindAllStringSubmatchIndex(text, -1) {
		start, command := m[0]+strings.IndexAny(text[m[0]:], "!`"), text[max(m[2], m[4]):max(m[3], m[5])]
		body.WriteString(a.fillText(text[at:start]))
		at = m[1]
		if !approved {
			fmt.Fprintf(&body, "`%s` (not run: the user has not approved it)", command)
			continue
		}
		fmt.Fprintf(&body, "`%s` (its output is given with this)", command)
		fmt.Fprintf(&output, "`%s` gave:\n%s\n", command, run(a.fillCommand(command)))
	}
	body.WriteString(a.fillText(text[at:]))

	d.text = strings.TrimSpace(body.String())
	e := Expansion{Text: d.text, Output: output.String()}
	switch {
	case d.Kind == Skill:
		e.Text = p.section("skill", d.source) + "\nPaths in it are relative to " + filepath.Dir(d.path) + "."
	case !p.trusts(d.source):
		e.Text = "Follow my command /" + d.Name + ":\n" + p.section("command", d.source)
	}
	if d.Kind == Command && !a.used && typed != "" {
		e.Text += "\n\n" + typed
	}
	return e
}
