package editor

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// History holds earlier prompts, the latest last.
type History struct {
	entries []string
	back    int    // how far back the user has gone
	draft   string // what they were writing before that
}

// Load puts prompts of earlier sessions before those of this one.
func (h *History) Load(older []string) { h.entries = slices.Concat(older, h.entries) }

// Add records a prompt, and ends any browsing of the history.
func (h *History) Add(prompt string) {
	h.entries = append(slices.DeleteFunc(h.entries, func(e string) bool { return e == prompt }), prompt)
	h.back = 0
}

// Step moves to an older prompt (1) or a newer one (-1). It saves the current text when
// browsing starts, and returns it after the newest prompt.
func (h *History) Step(by int, current string) (string, bool) {
	if h.back+by < 0 || h.back+by > len(h.entries) {
		return "", false
	}
	if h.back == 0 {
		h.draft = current
	}
	if h.back += by; h.back == 0 {
		return h.draft, true
	}
	return h.entries[len(h.entries)-h.back], true
}

// Recent returns the prompts, the latest first.
func (h *History) Recent() []string {
	recent := slices.Clone(h.entries)
	slices.Reverse(recent)
	return recent
}

// HistoryFile is the path of a file of prompts, one in JSON on each line. Several
// agents can append to it at once.
type HistoryFile string

// savedPrompt is a line of the file. In an older file, a line is only the text, as a
// JSON string.
type savedPrompt struct {
	Text         string `json:"text"`
	Conversation string `json:"conversation,omitempty"`
}

func parsePrompt(line string) (p savedPrompt, ok bool) {
	ok = json.Unmarshal([]byte(line), &p) == nil || json.Unmarshal([]byte(line), &p.Text) == nil
	return p, ok && p.Text != ""
}

// Read returns the latest distinct prompts, and prunes a file that has grown long.
// History is a convenience, so what cannot be read is left out.
func (f HistoryFile) Read() []string {
	data, _ := os.ReadFile(string(f))
	lines := slices.Collect(strings.Lines(string(data)))
	if len(lines) > 2*limits.PromptHistory {
		lines = lines[len(lines)-limits.PromptHistory:]
		_ = textfile.WriteAtomic(string(f), []byte(strings.Join(lines, "")), 0o600)
	}
	var prompts []string
	seen := map[string]bool{}
	for _, line := range slices.Backward(lines) {
		if p, ok := parsePrompt(line); ok && !seen[p.Text] {
			seen[p.Text] = true
			prompts = append(prompts, termtext.Clean(p.Text))
		}
	}
	slices.Reverse(prompts)
	return prompts
}

// Append adds a prompt, unless it is too long to be worth keeping.
func (f HistoryFile) Append(conversation, prompt string) error {
	if len(prompt) > limits.PromptHistoryBytes {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(string(f)), 0o700); err != nil {
		return fmt.Errorf("save the prompt history: %w", err)
	}
	file, err := os.OpenFile(string(f), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return fmt.Errorf("save the prompt history: %w", err)
	}
	defer file.Close()
	return json.NewEncoder(file).Encode(savedPrompt{prompt, conversation})
}

// Delete removes the prompts of a conversation. Of the older lines, which name no
// conversation, it removes those with the given texts.
func (f HistoryFile) Delete(conversation string, texts []string) error {
	data, err := os.ReadFile(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	kept := slices.DeleteFunc(slices.Collect(strings.Lines(string(data))), func(line string) bool {
		p, _ := parsePrompt(line)
		return p.Conversation == conversation || p.Conversation == "" && slices.Contains(texts, p.Text)
	})
	return textfile.WriteAtomic(string(f), []byte(strings.Join(kept, "")), 0o600)
}
