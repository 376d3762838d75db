package trust

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// Item is something in a workspace that can act or loosen a setting, and so is
// approved by its content.
type Item struct {
	// Kind and Name identify the item, such as "plugin" and "count_lines".
	Kind, Name string
	// Content is everything that the approval covers, as text for a person.
	Content string
	// Hash may stand in for Content when asking [Store.Approved]. It is the
	// content's SHA-256, in hex.
	Hash string
}

func (i Item) key() string { return i.Kind + " " + i.Name }

func (i Item) hash() string {
	if i.Content == "" && i.Hash != "" {
		return i.Hash
	}
	sum := sha256.Sum256([]byte(i.Content))
	return hex.EncodeToString(sum[:])
}

// Store holds what the user has approved for one workspace, in a file outside
// it. Every answer reflects the file as it is now, so a change made by another
// process holds from the next call. A file that cannot be read trusts nothing.
// A Store is safe for concurrent use.
type Store struct {
	file, workspace string
	assumed         bool
	// origin is the same folder in the main checkout, if workspace is in a worktree.
	origin string

	mu     sync.Mutex
	stamp  textfile.Stamp
	cached trustFile
}

// NewStore returns the store that file keeps for workspace. With assume, the
// folder counts as trusted while the Store lives; no content is approved by that.
func NewStore(file, workspace string, assume bool) *Store {
	if abs, err := filepath.Abs(workspace); err == nil {
		workspace = paths.Real("/", abs)
	}
	return &Store{file: file, workspace: workspace, assumed: assume, origin: mainCheckoutFolder(workspace)}
}

// Trusted reports whether the workspace is trusted, by itself or through a
// folder above it in the same git repository.
func (s *Store) Trusted() bool { return s.assumed || s.current().trusts(s.workspace) }

// Approved reports whether the folder is trusted and this very content was
// approved in it.
func (s *Store) Approved(item Item) bool {
	return s.current().Folders[s.workspace].Approved[item.key()] == item.hash() && s.Trusted()
}

// Previous returns the content that was last approved under the item's kind and
// name, if any was.
func (s *Store) Previous(item Item) (content string, ok bool) {
	hash, ok := s.current().Folders[s.workspace].Approved[item.key()]
	if !ok {
		return "", false
	}
	data, _ := os.ReadFile(s.copyOf(hash)) // without the copy, a diff shows everything as new
	return string(data), true
}

// Trust trusts the workspace and approves the items.
func (s *Store) Trust(items ...Item) error { return s.approve(true, items) }

// Approve approves the items in this workspace, each in place of its earlier content.
func (s *Store) Approve(items ...Item) error { return s.approve(false, items) }

func (s *Store) approve(trustFolder bool, items []Item) error {
	return s.update(func(t trustFile) error {
		f := t.Folders[s.workspace]
		if trustFolder {
			f.State = trusted
		}
		if f.Approved == nil {
			f.Approved = map[string]string{}
		}
		for _, item := range items {
			if err := s.keepCopy(item); err != nil {
				return err
			}
			f.Approved[item.key()] = item.hash()
		}
		t.Folders[s.workspace] = f
		return nil
	})
}

// Revoke withdraws the workspace's trust, its approvals and its saved rules. It
// holds even where a folder above is trusted.
func (s *Store) Revoke() error {
	return s.update(func(t trustFile) error {
		delete(t.Folders, s.workspace)
		if t.trusts(s.workspace) || s.origin != "" {
			t.Folders[s.workspace] = folder{State: revoked}
		}
		return nil
	})
}

// Folders lists every folder that the user has trusted, in order.
func (s *Store) Folders() ([]string, error) {
	t, err := readTrustFile(s.file)
	var list []string
	for dir, f := range t.Folders {
		if f.State == trusted {
			list = append(list, dir)
		}
	}
	slices.Sort(list)
	return list, err
}

func (s *Store) savedRules() []savedRule { return s.current().Folders[s.workspace].Rules }

func (s *Store) saveRules(rules []savedRule) error {
	return s.update(func(t trustFile) error {
		f := t.Folders[s.workspace]
		for _, r := range rules {
			if !slices.Contains(f.Rules, r) {
				f.Rules = append(f.Rules, r)
			}
		}
		t.Folders[s.workspace] = f
		return nil
	})
}

// current returns the file's content, which is shared and must not be changed.
func (s *Store) current() trustFile {
	s.mu.Lock()
	defer s.mu.Unlock()
	if stamp := textfile.StampOf(s.file); stamp != s.stamp {
		s.stamp = stamp
		s.cached, _ = readTrustFile(s.file) // Folders and every write report the fault
		s.cached.inherit(s.workspace, s.origin)
	}
	return s.cached
}

func (s *Store) update(change func(trustFile) error) error {
	err := textfile.Update(s.file, 0o600, func(text []byte) ([]byte, error) {
		t, err := parseTrustFile(s.file, text)
		if err != nil {
			return nil, err
		}
		before := t.hashes()
		if err := change(t); err != nil {
			return nil, err
		}
		after := t.hashes()
		for hash := range before {
			if !after[hash] {
				os.Remove(s.copyOf(hash))
			}
		}
		return t.encode()
	})
	s.mu.Lock()
	s.stamp, s.cached = textfile.Stamp{}, trustFile{}
	s.mu.Unlock()
	if err != nil {
		return fmt.Errorf("save the approvals: %w", err)
	}
	return nil
}

// keepCopy saves approved content for a later diff. It stays out of the trust file,
// which is read at every start.
func (s *Store) keepCopy(item Item) error {
	path := s.copyOf(item.hash())
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(item.Content), 0o600))
}

func (s *Store) copyOf(hash string) string {
	return filepath.Join(filepath.Dir(s.file), "approved", filepath.Base(hash))
}

// Approvals maps the name of each approved item of one kind to its [Item.Hash],
// for a caller with too many to ask about one by one. They are in force only
// while the folder is trusted.
func (s *Store) Approvals(kind string) map[string]string {
	hashes, prefix := map[string]string{}, Item{Kind: kind}.key()
	for key, hash := range s.current().Folders[s.workspace].Approved {
		if name, ok := strings.CutPrefix(key, prefix); ok {
			hashes[name] = hash
		}
	}
	return hashes
}

// Withdraw forgets the approval under the item's kind and name.
func (s *Store) Withdraw(item Item) error {
	if _, ok := s.current().Folders[s.workspace].Approved[item.key()]; !ok {
		return nil
	}
	return s.update(func(t trustFile) error {
		delete(t.Folders[s.workspace].Approved, item.key())
		return nil
	})
}

// Rules lists the rules that the user saved here by answering "always".
func (s *Store) Rules() []Rule {
	var rules []Rule
	for _, saved := range s.savedRules() {
		rules = append(rules, saved.rule())
	}
	return rules
}
