package provider

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/provider/catalog"
	"github.com/mentask-go/mentask/internal/provider/quirk"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// memory is what has been learned of the server at one address. All of it can be
// learned again, so a file that is damaged or cannot be written is no error.
type memory struct {
	URL     string   `json:"url"`
	Lessons []lesson `json:"lessons,omitempty"`
	// Listed are the models of the server's own listing, with ids of the form ":NAME".
	Listed []catalog.Model `json:"listed,omitempty"`
}

type lesson struct {
	Quirk quirk.Quirk `json:"quirk"`
	// Model is empty if the quirk holds for all.
	Model   string    `json:"model,omitempty"`
	Learned time.Time `json:"learned"`
}

func (l lesson) expired() bool { return time.Since(l.Learned) > limits.QuirkLife }

// memoryFile is where a server's memory is kept. With no path, nothing is.
type memoryFile struct{ path, url string }

func memoryOf(opts Options, baseURL string) memoryFile {
	if opts.DataDir == "" {
		return memoryFile{}
	}
	sum := sha256.Sum256([]byte(baseURL))
	return memoryFile{filepath.Join(opts.DataDir, "endpoints", fmt.Sprintf("%x.json", sum[:8])), baseURL}
}

func (f memoryFile) read() memory {
	data, _ := os.ReadFile(f.path) // see memory
	return decodeMemory(data)
}

func decodeMemory(data []byte) (m memory) {
	if json.Unmarshal(data, &m) != nil {
		return memory{}
	}
	m.Lessons = slices.DeleteFunc(m.Lessons, lesson.expired)
	return m
}

func (f memoryFile) update(change func(*memory)) {
	if f.path == "" {
		return
	}
	_ = textfile.Update(f.path, 0o600, func(data []byte) ([]byte, error) { // see memory
		m := decodeMemory(data)
		m.URL = f.url
		change(&m)
		return json.Marshal(m)
	})
}

// quirks adds to known what was learned for a model, the latest last.
func (m memory) quirks(known quirk.Set, model string) quirk.Set {
	for _, l := range m.Lessons {
		if l.Model == "" || l.Model == model {
			known = known.With(l.Quirk)
		}
	}
	return known
}

func (m *memory) learn(l lesson) {
	m.Lessons = append(slices.DeleteFunc(m.Lessons, func(old lesson) bool { return old.Quirk == l.Quirk && old.Model == l.Model }), l)
}
