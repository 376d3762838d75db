// Package keyvalue is the store behind host.Get and host.Put.
package keyvalue

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"sync"

	"github.com/mentask-go/mentask/forge/internal/fault"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// Store is one call's view of a plugin's store. It reads the file when it is
// first used and writes it in [Store.Save], so a loop of many puts costs one
// write. It is safe for concurrent use.
type Store struct {
	// Path is the file. Without one, the store starts empty and is never saved.
	Path string

	mu              sync.Mutex
	values, changed map[string]string
	size            int
}

// Get returns the value of key, or "".
func (s *Store) Get(key string) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.load()
	return s.values[key], err
}

// Put sets the value of key. An empty value deletes the key.
func (s *Store) Put(key, value string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.load(); err != nil {
		return err
	}
	growth := sizeOf(key, value) - sizeOf(key, s.values[key])
	if growth > 0 && s.size+growth > limits.PluginStoreBytes {
		return fmt.Errorf(`the plugin's store would pass its limit of %s; keep less, or put "" to delete a key`, fault.Size(limits.PluginStoreBytes))
	}
	if value != s.values[key] {
		s.values[key], s.changed[key], s.size = value, value, s.size+growth
	}
	return nil
}

// Save writes the keys that were put. Others stay as another call may have left them.
func (s *Store) Save() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.Path == "" || len(s.changed) == 0 {
		return nil
	}
	err := textfile.Update(s.Path, 0o600, func(text []byte) ([]byte, error) {
		values, err := s.parse(text)
		if err != nil {
			return nil, err
		}
		maps.Copy(values, s.changed)
		maps.DeleteFunc(values, func(_, value string) bool { return value == "" })
		return json.Marshal(values)
	})
	if err != nil {
		return fmt.Errorf("save the plugin's store: %w", err)
	}
	return nil
}

func (s *Store) load() (err error) {
	if s.values != nil {
		return nil
	}
	var text []byte
	if s.Path != "" {
		if text, err = textfile.Read(s.Path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if s.values, err = s.parse(text); err != nil {
		return err
	}
	s.changed = map[string]string{}
	for key, value := range s.values {
		s.size += sizeOf(key, value)
	}
	return nil
}

func (s *Store) parse(text []byte) (map[string]string, error) {
	values := map[string]string{}
	if err := json.Unmarshal(text, &values); len(text) > 0 && (err != nil || values == nil) {
		return nil, fmt.Errorf("the plugin's store %s is damaged; delete that file to start afresh", s.Path)
	}
	return values, nil
}

func sizeOf(key, value string) int {
	if value == "" {
		return 0
	}
	return len(key) + len(value)
}
