// Package principals records who may use a workspace's server. The file holds
// only hashes of tokens, so reading it signs nobody in.
package principals

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/textfile"
	"github.com/mentask-go/mentask/trust"
)

// OwnerName is the name of the principal who started mentask.
const OwnerName = "owner"

// Principal is a person or a program that prompts come from.
type Principal struct {
	Name string `json:"name"`
	// Mode is the most permissive mode that their conversations may use.
	Mode trust.Mode `json:"mode"`
}

// Owner returns the principal who started mentask.
func Owner() Principal { return Principal{OwnerName, trust.Full} }

// IsOwner reports whether p started mentask.
func (p Principal) IsOwner() bool { return p.Name == OwnerName }

// fileVersion is the format that this build writes.
const fileVersion = 1

// file is the stored form.
type file struct {
	Version     int          `json:"version"`
	Principals  []Principal  `json:"principals"`
	Credentials []credential `json:"keys"`
	// Removed holds each name that was ever removed. Conversations and recall are stored
	// by name, so whoever gets such a name gets those too.
	Removed []string `json:"removed,omitempty"`
}

// credential links a token, a cookie or a Telegram account to a principal, or a pairing
// code to a Telegram account.
type credential struct {
	Kind credentialKind `json:"kind"`
	// Value is the hash of a token, a cookie or a code, or else a Telegram user's id.
	Value string `json:"value"`
	// Name is the principal's name or, for a pairing code, the Telegram user's id.
	Name    string    `json:"name"`
	Expires time.Time `json:"expires,omitzero"`
}

type credentialKind string

const (
	tokenKind    credentialKind = "token"
	cookieKind   credentialKind = "cookie"
	telegramKind credentialKind = "telegram"
	pairingKind  credentialKind = "pairing"
)

func (c credential) expired() bool { return !c.Expires.IsZero() && time.Now().After(c.Expires) }

// Registry holds the principals of one workspace. Every lookup reflects the file as it
// is now, so a removal takes effect at once in a running server. It is safe for
// concurrent use.
type Registry struct {
	path string

	mu     sync.Mutex
	stamp  textfile.Stamp
	loaded file
}

// Open returns the registry of a workspace. It touches no file.
func Open(dirs paths.Dirs) *Registry {
	return &Registry{path: filepath.Join(dirs.Server(), "principals.json")}
}

// List returns all principals but the owner.
func (r *Registry) List() ([]Principal, error) {
	f, err := r.read()
	return slices.Clone(f.Principals), err
}

// Add creates a principal, and returns their bearer token. It refuses the name of a
// removed principal, unless returning says that p is that person.
func (r *Registry) Add(p Principal, returning bool) (token string, err error) {
	token = "mtk_" + rand.Text()
	return token, r.update(func(f *file) error {
		if _, exists := f.find(p.Name); exists {
			return fmt.Errorf("there is a principal %q already; for a new token, remove it and add it with --returning", p.Name)
		}
		f.Credentials = append(f.Credentials, credential{Kind: tokenKind, Value: hash(token), Name: p.Name})
		return f.add(p, returning)
	})
}

func (f *file) add(p Principal, returning bool) error {
	const nameBytes = 40
	invalid := func(r rune) bool { return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyz0123456789._-", r) }
	switch {
	case p.Name == "" || len(p.Name) > nameBytes || strings.ContainsFunc(p.Name, invalid):
		return fmt.Errorf("%q cannot be a name: use up to %d small letters, digits, dots, dashes and underscores", p.Name, nameBytes)
	case p.Mode == trust.Full:
		return errors.New("full mode has no sandbox, which only the owner may leave; use readonly, manual or auto")
	case slices.Contains(f.Removed, p.Name) && !returning:
		return fmt.Errorf("%q was removed, and whoever has that name can read their conversations; choose another name, or pass --returning if it is the same person", p.Name)
	}
	f.Principals = append(f.Principals, p)
	return nil
}

// Remove deletes a principal with all their credentials. For the owner it signs out
// every browser and Telegram account.
func (r *Registry) Remove(name string) error {
	return r.update(func(f *file) error {
		if _, exists := f.find(name); !exists {
			return fmt.Errorf("there is no principal %q; \"mentask principals list\" has their names", name)
		}
		f.Principals = slices.DeleteFunc(f.Principals, func(p Principal) bool { return p.Name == name })
		f.Credentials = slices.DeleteFunc(f.Credentials, func(c credential) bool { return c.Name == name && c.Kind != pairingKind })
		if name != OwnerName && !slices.Contains(f.Removed, name) {
			f.Removed = append(f.Removed, name)
		}
		return nil
	})
}

// NewCookie signs a browser in as the owner, and returns the cookie's value.
func (r *Registry) NewCookie() (cookie string, err error) {
	cookie = rand.Text()
	return cookie, r.update(func(f *file) error {
		f.Credentials = append(f.Credentials, credential{cookieKind, hash(cookie), OwnerName, time.Now().Add(limits.CookieTime)})
		return nil
	})
}

// ByToken returns the principal that a bearer token stands for.
func (r *Registry) ByToken(token string) (Principal, bool) { return r.lookup(tokenKind, hash(token)) }

// ByCookie returns the principal that a browser's cookie stands for.
func (r *Registry) ByCookie(cookie string) (Principal, bool) {
	return r.lookup(cookieKind, hash(cookie))
}

// ByTelegram returns the principal who is paired with a Telegram user.
func (r *Registry) ByTelegram(user int64) (Principal, bool) {
	return r.lookup(telegramKind, fmt.Sprint(user))
}

func (r *Registry) lookup(kind credentialKind, value string) (Principal, bool) {
	f, _ := r.read() // a file that cannot be read signs nobody in
	for _, c := range f.Credentials {
		if c.Kind == kind && c.Value == value && !c.expired() {
			return f.find(c.Name)
		}
	}
	return Principal{}, false
}

// NewPairingCode returns a code for an unpaired Telegram user, and cancels their earlier
// one.
func (r *Registry) NewPairingCode(telegramUser int64) (code string, err error) {
	code, user := rand.Text()[:8], fmt.Sprint(telegramUser)
	return code, r.update(func(f *file) error {
		waiting := 0
		f.Credentials = slices.DeleteFunc(f.Credentials, func(c credential) bool { return c.Kind == pairingKind && c.Name == user })
		for _, c := range f.Credentials {
			if c.Kind == pairingKind {
				waiting++
			}
		}
		if waiting >= limits.PairingCodes {
			return errors.New("too many pairing codes are waiting; try again in an hour")
		}
		f.Credentials = append(f.Credentials, credential{pairingKind, hash(code), user, time.Now().Add(limits.PairingTime)})
		return nil
	})
}

// Pair lets the Telegram user who was given code act as the principal named
// p.Name, who is added as by [Registry.Add] if there is none yet. It returns that principal.
func (r *Registry) Pair(code string, p Principal, returning bool) (Principal, error) {
	err := r.update(func(f *file) error {
		i := slices.IndexFunc(f.Credentials, func(c credential) bool { return c.Kind == pairingKind && c.Value == hash(strings.ToUpper(code)) })
		if i < 0 {
			return fmt.Errorf("no pairing code %q is waiting in this workspace; a code lasts %v, and a message to the bot gets a new one", code, limits.PairingTime)
		}
		f.Credentials[i] = credential{Kind: telegramKind, Value: f.Credentials[i].Name, Name: p.Name}
		if known, exists := f.find(p.Name); exists {
			p = known
			return nil
		}
		return f.add(p, returning)
	})
	return p, err
}

func (f *file) find(name string) (Principal, bool) {
	if name == OwnerName {
		return Owner(), true
	}
	if i := slices.IndexFunc(f.Principals, func(p Principal) bool { return p.Name == name }); i >= 0 {
		return f.Principals[i], true
	}
	return Principal{}, false
}

// read returns the file's content, which is cached and must not be modified.
func (r *Registry) read() (file, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	stamp := textfile.StampOf(r.path)
	if stamp == r.stamp {
		return r.loaded, nil
	}
	text, err := textfile.Read(r.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return file{}, err
	}
	f, err := r.parse(text)
	if err == nil {
		r.stamp, r.loaded = stamp, f
	}
	return f, err
}

func (r *Registry) parse(text []byte) (f file, err error) {
	if len(text) > 0 {
		err = textfile.DecodeJSON(r.path, text, &f)
	}
	if f.Version > fileVersion {
		err = fmt.Errorf("%s was written by a newer mentask; upgrade this one", r.path)
	}
	if err != nil {
		return file{}, err
	}
	return f, nil
}

func (r *Registry) update(change func(*file) error) error {
	return textfile.Update(r.path, 0o600, func(text []byte) ([]byte, error) {
		f, err := r.parse(text)
		if err != nil {
			return nil, err
		}
		f.Version, f.Credentials = fileVersion, slices.DeleteFunc(f.Credentials, credential.expired)
		if err := change(&f); err != nil {
			return nil, err
		}
		return json.MarshalIndent(f, "", "  ")
	})
}

// hash needs no salt and no stretching, since the secrets are random.
func hash(secret string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(secret))) }
