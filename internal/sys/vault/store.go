package vault

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// Place says where a key is kept.
type Place string

// The places.
const (
	InKeyring Place = "keyring"
	InFile    Place = "file"
)

// Store keeps keys by provider name, in the OS keyring or else in a file that
// only its owner can read. The file also lists what the keyring holds, so the
// keyring is never woken for a key that it does not have. A nil Store is empty.
type Store struct {
	path string
	ring keyring
}

type entry struct {
	Key     string `json:"key,omitempty"`
	Keyring bool   `json:"keyring,omitempty"`
}

// NewStore returns the store whose file is at path. It opens nothing.
func NewStore(path string) *Store { return &Store{path: path, ring: systemKeyring{}} }

// Path is the store's file.
func (s *Store) Path() string { return s.path }

// List says where each stored key is, without reading the keyring.
func (s *Store) List() (map[string]Place, error) {
	entries, err := s.read()
	places := make(map[string]Place, len(entries))
	for name, e := range entries {
		places[name] = InFile
		if e.Keyring {
			places[name] = InKeyring
		}
	}
	return places, err
}

// Conceal adds the keys in the file to a scrubber, since a command that runs with no
// sandbox could print them.
func (s *Store) Conceal(scrubber *Scrubber) {
	entries, _ := s.read() // a damaged file is reported when a key is needed from it
	for _, e := range entries {
		scrubber.Add(e.Key)
	}
}

// Get returns a provider's key, or "" if none is stored.
func (s *Store) Get(name string) (string, error) {
	entries, err := s.read()
	if err != nil || !entries[name].Keyring {
		return entries[name].Key, err
	}
	key, err := s.ring.get(name)
	if err != nil {
		return "", fmt.Errorf("reading the %s key from the OS keyring: %w; unlock the keyring, or run `mentask auth login %s` again", name, err, name)
	}
	return key, nil
}

// Set stores a key in the keyring or, where that fails, in the file. The caller
// must tell the user which it was.
func (s *Store) Set(name, key string) (Place, error) {
	key, err := CleanKey(key)
	if err != nil {
		return "", err
	}
	place := InKeyring
	err = s.update(func(entries map[string]entry) error {
		entries[name] = entry{Keyring: true}
		if s.ring.set(name, key) != nil {
			place, entries[name] = InFile, entry{Key: key}
		}
		return nil
	})
	return place, err
}

// SetInFile stores a key in the file, even where there is a keyring.
func (s *Store) SetInFile(name, key string) error {
	key, err := CleanKey(key)
	if err != nil {
		return err
	}
	return s.update(func(entries map[string]entry) error {
		if entries[name].Keyring {
			_ = s.ring.remove(name) // a keyring that fails is the usual reason to choose the file
		}
		entries[name] = entry{Key: key}
		return nil
	})
}

// Delete removes a key and reports whether there was one.
func (s *Store) Delete(name string) (found bool, err error) {
	err = s.update(func(entries map[string]entry) error {
		var e entry
		if e, found = entries[name]; e.Keyring {
			if err := s.ring.remove(name); err != nil {
				return fmt.Errorf("removing the %s key from the OS keyring: %w; unlock the keyring and try again", name, err)
			}
		}
		delete(entries, name)
		return nil
	})
	return found, err
}

// CleanKey strips what copying and pasting adds to a key, and refuses one that
// could not be sent in a header. The error never quotes the key.
func CleanKey(key string) (string, error) {
	key = strings.Trim(key, " \t\r\n\"'\ufeff\u00a0\u200b")
	if key == "" {
		return "", errors.New("the key is empty")
	}
	if strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", errors.New("the key holds a space, a line break or a character that is not ASCII; copy it again, on its own")
	}
	return key, nil
}

func (s *Store) read() (map[string]entry, error) {
	entries := map[string]entry{}
	if s == nil {
		return entries, nil
	}
	data, err := os.ReadFile(s.path)
	if errors.Is(err, fs.ErrNotExist) {
		return entries, nil
	}
	if err != nil {
		return nil, fmt.Errorf("reading stored keys: %w", err)
	}
	// The decoder's own message is left out, since it may quote a key.
	if textfile.DecodeJSON(s.path, data, &entries) != nil || entries == nil {
		return nil, fmt.Errorf("%s is damaged; mend or delete it, then run `mentask auth login`", s.path)
	}
	return entries, nil
}

// update changes the file under a lock, so that two logins both last.
func (s *Store) update(change func(map[string]entry) error) error {
	if err := os.MkdirAll(filepath.Dir(s.path), 0o700); err != nil {
		return fmt.Errorf("storing keys: %w", err)
	}
	lock := flock.New(s.path + ".lock")
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("locking %s: %w", s.path, err)
	}
	defer lock.Close()

	entries, err := s.read()
	if err != nil {
		return err
	}
	if err := change(entries); err != nil {
		return err
	}
	data, err := json.MarshalIndent(entries, "", "  ")
	if err != nil {
		return err
	}
	// A rewrite keeps the file's mode, which someone may have loosened.
	if err := os.Chmod(s.path, 0o600); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("storing keys: %w", err)
	}
	return textfile.WriteAtomic(s.path, append(data, '\n'), 0o600)
}
