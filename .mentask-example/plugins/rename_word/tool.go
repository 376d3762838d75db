// Renames an identifier wherever it stands as a whole word, in the files that a
// glob names. It changes nothing if the new name is in use there already.
//
//mentask:allow write
package rename_word

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
)

type Input struct {
	// files to change, such as {src,test}/**/*.ts
	Glob string `json:"glob"`
	From string `json:"from"`
	To   string `json:"to"`
}

var word = regexp.MustCompile(`[\pL\pN_$]+`)

func Run(ctx context.Context, in Input) (string, error) {
	for _, name := range []string{in.From, in.To} {
		if name == "" || word.FindString(name) != name {
			return "", fmt.Errorf("%q is not one identifier", name)
		}
	}
	paths, err := doublestar.FilepathGlob(in.Glob, doublestar.WithFilesOnly())
	if err != nil {
		return "", err
	}
	renamed, count := map[string][]byte{}, 0
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			return "", err
		}
		if bytes.Contains(data, []byte(in.To)) && slices.Contains(word.FindAllString(string(data), -1), in.To) {
			return "", fmt.Errorf("%s already uses the name %s", path, in.To)
		}
		if !bytes.Contains(data, []byte(in.From)) {
			continue
		}
		renamed[path] = word.ReplaceAllFunc(data, func(found []byte) []byte {
			if string(found) != in.From {
				return found
			}
			count++
			return []byte(in.To)
		})
	}
	if count == 0 {
		return "", fmt.Errorf("none of the %d files that match has the word %s", len(paths), in.From)
	}
	for path, data := range renamed {
		if err := os.WriteFile(path, data, 0o644); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("renamed in %d places", count), nil
}
