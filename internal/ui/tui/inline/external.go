package inline

import (
	"fmt"
	"os"
	"os/exec"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// editOutside hands the draft, and the terminal, to the user's own editor.
func (m *model) editOutside() {
	path, err := writeDraft(m.editor.Text())
	if err != nil {
		m.transcript.Error("The draft could not be written for your editor: " + err.Error())
		return
	}
	// The setting is a command line, as git reads it. The path stays an argument.
	cmd := exec.Command("sh", "-c", m.opts.Editor+` "$1"`, "sh", path)
	cmd.Env = m.opts.Environ
	cmd.Stdout = m.opts.Out
	m.away = true
	m.lent.Store(true)
	m.run(tea.ExecProcess(cmd, func(err error) tea.Msg {
		m.lent.Store(false)
		defer os.Remove(path)
		var text string
		if err == nil {
			text, err = readDraft(path)
		}
		return changesMsg{func(m *model) {
			if m.away = false; err != nil {
				m.transcript.Error(fmt.Sprintf("%s: %v. The draft is unchanged; $VISUAL or $EDITOR names the editor.", m.opts.Editor, err))
				return
			}
			m.editor.Set(strings.TrimRight(termtext.Clean(text), "\n"))
		}}
	}))
}

func writeDraft(text string) (string, error) {
	file, err := os.CreateTemp("", "mentask-*.md")
	if err != nil {
		return "", err
	}
	defer file.Close()
	_, err = file.WriteString(text)
	return file.Name(), err
}

func readDraft(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	text, err := textfile.Decode(data)
	return string(text), err
}
