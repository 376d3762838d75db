package screen

import (
	"errors"
	"os"

	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// WriteDraft saves text for the user's editor, in a file that the caller removes.
func WriteDraft(text string) (path string, err error) {
	file, err := os.CreateTemp("", "mentask-*.md")
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(text)
	return file.Name(), errors.Join(err, file.Close())
}

// ReadDraft returns what the editor saved.
func ReadDraft(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	text, err := textfile.Decode(data)
	return termtext.Clean(string(text)), err
}
