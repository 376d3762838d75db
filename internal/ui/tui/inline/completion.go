package inline

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/internal/ui/tui/screen"
)

// completion is the menu under the editor: commands after "/", files after "@".
type completion struct {
	list
	// command is set when the menu lists commands.
	command bool
	// files are listed once for each draft, in the background.
	files  []screen.Item
	listed bool
}

func (c *completion) isOpen() bool { return len(c.matches) > 0 }

func (c *completion) close() { c.list = list{} }

// complete opens, narrows or closes the menu for the word at the caret.
func (m *model) complete() {
	c, word := &m.completion, m.editor.Word()
	c.close()
	switch c.command = strings.HasPrefix(word, "/") && word == m.editor.Text(); {
	case c.command:
		c.items = m.opts.Commands()
		c.filter(word, rankCommand)
	case strings.HasPrefix(word, "@"):
		m.listFiles()
		c.items = c.files
		c.filter(word[1:], rankPath)
	}
}

func (m *model) listFiles() {
	if m.completion.listed {
		return
	}
	m.completion.listed = true
	m.run(func() tea.Msg {
		var files []screen.Item
		for _, path := range m.opts.Files() {
			files = append(files, screen.Item{Name: path})
		}
		return changesMsg{func(m *model) {
			if m.completion.listed {
				m.completion.files = files
				m.complete()
			}
		}}
	})
}

// completionKey gives a key to the open menu, and reports whether the menu used it up.
func (m *model) completionKey(key string) bool {
	c := &m.completion
	switch {
	case !c.isOpen():
		return false
	case c.move(key):
	case key == "esc":
		c.close()
		return m.status.Activity == "" // during work, the same Esc also interrupts
	case key == "tab" || key == "enter":
		word := termtext.Clean(c.items[c.matches[c.selected]].Name)
		if !c.command {
			word = mention(word)
		}
		send := key == "enter" && (c.command || word == m.editor.Word())
		m.editor.ReplaceWord(word + " ")
		if c.close(); send {
			m.submit(screen.Submit)
		}
	default:
		return false
	}
	return true
}

func mention(path string) string {
	if strings.ContainsAny(path, " \t") {
		return `@"` + path + `"`
	}
	return "@" + path
}
