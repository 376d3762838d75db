package tui

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/llm"
)

// attach adds the files that a prompt names: pictures by their path, and any other file
// of the workspace after an "@". It reads them through read_file, so rules apply, a
// secret file needs approval, and the model need not read them again.
func (s *session) attach(ctx context.Context, prompt llm.Message) llm.Message {
	if len(prompt.Images) == 0 {
		prompt.Images = s.withImages(ctx, prompt.Text).Images
	}
	for _, path := range s.mentionedFiles(prompt.Text, false) {
		if res := s.agent.Attach(ctx, path, false); !res.IsError {
			prompt.Note += fmt.Sprintf("read_file %q gave:\n%s\n", path, res.Content)
		}
	}
	return prompt
}

// withImages makes a prompt of text and the pictures that it names. It never asks for
// approval, so it can be used for input that arrives during a turn.
func (s *session) withImages(ctx context.Context, text string) llm.Message {
	prompt := llm.Message{Text: text}
	for _, path := range s.mentionedFiles(text, true) {
		if !s.agent.Model().Images {
			s.warn("%s is not attached: %s takes no images.", path, s.agent.Model().ID)
			continue
		}
		prompt.Images = append(prompt.Images, s.agent.Attach(ctx, path, true).Images...)
	}
	return prompt
}

// mentionedFiles returns the existing pictures, or the other files, that text names.
func (s *session) mentionedFiles(text string, pictures bool) []string {
	dirs := s.agent.Dirs()
	var found []string
	for _, word := range pathWords(text) {
		path, marked := strings.CutPrefix(word, "@")
		if isPicture(path) != pictures || !pictures && !marked {
			continue
		}
		if rest, ok := strings.CutPrefix(path, "~/"); ok {
			path = filepath.Join(dirs.Home, rest)
		}
		target := paths.Real(dirs.Workspace, path)
		// Pictures are read without approval, so refuse a link that is named like a picture
		// but leads to another kind of file.
		if info, err := os.Stat(target); err != nil || !info.Mode().IsRegular() || pictures && !isPicture(target) {
			continue
		}
		if !slices.Contains(found, path) && len(found) < limits.Attachments {
			found = append(found, path)
		}
	}
	return found
}

func isPicture(path string) bool {
	return slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp"}, strings.ToLower(filepath.Ext(path)))
}

// pathWords splits text into words, and keeps a path with spaces in one piece. Terminals
// write a dropped file in quotes, or with a backslash before each space.
func pathWords(text string) []string {
	var words []string
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimLeftFunc(text, unicode.IsSpace) {
		body := strings.TrimPrefix(text, "@")
		mark := text[:len(text)-len(body)]
		if body != "" && strings.ContainsAny(body[:1], "\"'`") {
			if end := strings.IndexAny(body[1:], body[:1]+"\n") + 1; end > 0 && body[end] == body[0] {
				words, text = append(words, mark+body[1:end]), body[end+1:]
				continue
			}
		}
		end := 0
		for end < len(text) && (!strings.ContainsAny(text[end:end+1], " \t\n") || text[end-1] == '\\') {
			end++
		}
		word := strings.TrimLeft(strings.TrimRight(text[:end], ".,;:!?)"), "(")
		words, text = append(words, strings.ReplaceAll(word, `\`, "")), text[end:]
	}
	return words
}
