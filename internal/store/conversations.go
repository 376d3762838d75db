package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
)

// ErrNotFound reports that no stored conversation fits.
var ErrNotFound = errors.New("no conversation")

// Conversation describes a stored conversation.
type Conversation struct {
	ID        string `json:"id"`
	Workspace string `json:"workspace"`
	// Title is the start of the first prompt.
	Title string `json:"title"`
	// Model wrote the latest reply.
	Model string `json:"model"`
	// Parent is the conversation that this one was forked from.
	Parent   string    `json:"parent,omitempty"`
	Messages int       `json:"messages"`
	Created  time.Time `json:"created"`
	Updated  time.Time `json:"updated"`
	// Principal sent all its prompts.
	Principal string `json:"principal"`
}

// Filter narrows a listing. The zero value lists everything.
type Filter struct {
	Workspace string
	Principal string
	Limit     int
}

func (f Filter) limit() int {
	if f.Limit <= 0 {
		return -1
	}
	return f.Limit
}

// NewID returns an ID for a conversation. All of it is random, so a short prefix is
// enough to identify it.
func NewID() string {
	var b [6]byte
	_, _ = rand.Read(b[:]) // never fails
	return hex.EncodeToString(b[:])
}

const conversationColumns = `c.id, c.workspace, c.title, c.model, c.parent, c.messages, c.created, c.updated, ` + conversationPrincipal

func scanConversation(r *sql.Rows, more ...any) (Conversation, error) {
	var c Conversation
	var created, updated int64
	err := r.Scan(append([]any{&c.ID, &c.Workspace, &c.Title, &c.Model, &c.Parent, &c.Messages, &created, &updated, &c.Principal}, more...)...)
	c.Created, c.Updated = time.UnixMicro(created), time.UnixMicro(updated)
	return c, err
}

func (s *Store) conversations(ctx context.Context, clauses string, args ...any) ([]Conversation, error) {
	return collect(ctx, s, func(r *sql.Rows) (Conversation, error) { return scanConversation(r) },
		`SELECT `+conversationColumns+` FROM conversations c `+clauses, args...)
}

// List returns conversations, the most recently used first.
func (s *Store) List(ctx context.Context, f Filter) ([]Conversation, error) {
	const rest = `?1 IN ('', ` + conversationPrincipal + `) ORDER BY updated DESC, rowid DESC LIMIT ?2`
	if f.Workspace == "" {
		return s.conversations(ctx, `WHERE `+rest, f.Principal, f.limit())
	}
	return s.conversations(ctx, `WHERE workspace = ?3 AND `+rest, f.Principal, f.limit(), f.Workspace)
}

// Latest returns the owner's most recently used conversation in the store's workspace.
func (s *Store) Latest(ctx context.Context) (Conversation, error) {
	all, err := s.List(ctx, Filter{Workspace: s.opts.Workspace, Principal: "owner", Limit: 1})
	if err != nil {
		return Conversation{}, err
	}
	if len(all) == 0 {
		return Conversation{}, fmt.Errorf("%w is stored for %s; \"mentask sessions list --all\" shows those of other folders", ErrNotFound, s.opts.Workspace)
	}
	return all[0], nil
}

// Find returns the conversation with an ID, or the only one whose ID starts with id.
func (s *Store) Find(ctx context.Context, id string) (Conversation, error) {
	id = strings.TrimSpace(id)
	const shown = 5
	all, err := s.conversations(ctx, `WHERE ?1 <> '' AND id >= ?1 AND id < ?1 || char(1114111) ORDER BY id LIMIT ?2`, id, shown)
	switch {
	case err != nil:
		return Conversation{}, err
	case len(all) == 0 && id != strings.ToLower(id):
		return s.Find(ctx, strings.ToLower(id))
	case len(all) == 0:
		return Conversation{}, fmt.Errorf("%w has the id %q; \"mentask sessions list --all\" shows them", ErrNotFound, id)
	case len(all) == 1 || all[0].ID == id:
		return all[0], nil
	}
	var ids []string
	for _, c := range all {
		ids = append(ids, c.ID)
	}
	return Conversation{}, fmt.Errorf("several conversations start with %q, such as %s; give more of the id", id, strings.Join(ids, ", "))
}

// Pick is [Store.Find], or with no ID [Store.Latest].
func (s *Store) Pick(ctx context.Context, id string) (Conversation, error) {
	if id == "" {
		return s.Latest(ctx)
	}
	return s.Find(ctx, id)
}

// Fork copies a conversation, with its state, and returns the copy's ID. The
// original may be in use.
func (s *Store) Fork(_ context.Context, conversation string) (string, error) {
	id, now := NewID(), s.now().UnixMicro()
	return id, s.write(func(c *conn) error {
		if err := mustExist(c, conversation); err != nil {
			return err
		}
		if err := c.exec(`INSERT INTO conversations SELECT ?1, workspace, title, model, id, messages, ?3, ?3
			FROM conversations WHERE id = ?2`, id, conversation, now); err != nil {
			return err
		}
		if err := c.exec(`INSERT INTO messages (conversation, role, carried, time, body)
			SELECT ?, role, carried, time, body FROM messages WHERE conversation = ? ORDER BY id`, id, conversation); err != nil {
			return err
		}
		return c.exec(`INSERT INTO state SELECT ?, key, value FROM state WHERE conversation = ?`, id, conversation)
	})
}

// Delete removes conversations that no other agent has open, all or none, and
// leaves none of their text in the file. Their usage still counts.
func (s *Store) Delete(ctx context.Context, conversations ...string) error {
	return s.read(ctx, func(c *conn) error {
		for _, id := range conversations {
			if err := s.claim(id); err != nil {
				return err
			}
			defer s.release(id)
		}
		err := c.transact(func() (err error) {
			for _, id := range conversations {
				err = errors.Join(err, deleteConversation(c, id))
			}
			return err
		})
		if err != nil {
			return err
		}
		// Deleted rows are overwritten, but moving rows between pages leaves stray
		// copies that only rebuilding the file removes. On a full disk that fails,
		// and the conversations are gone all the same.
		if s.opts.Path != "" && s.file.Size() <= limits.StoreRebuildBytes {
			_ = c.execScript(`VACUUM`)
		}
		return c.execScript(`PRAGMA wal_checkpoint(TRUNCATE)`)
	})
}

func deleteConversation(c *conn, conversation string) error {
	if err := mustExist(c, conversation); err != nil {
		return err
	}
	if err := c.exec(`INSERT INTO message_index (message_index, rank) VALUES ('secure-delete', 1)`); err != nil {
		return err
	}
	for _, statement := range []string{
		`DELETE FROM message_index WHERE rowid IN (SELECT id FROM messages WHERE conversation = ?)`,
		`DELETE FROM messages WHERE conversation = ?`,
		`DELETE FROM state WHERE conversation = ?`,
		`DELETE FROM job_terms WHERE job IN (SELECT id FROM jobs WHERE conversation = ?)`,
		`DELETE FROM jobs WHERE conversation = ?`,
		`DELETE FROM conversations WHERE id = ?`,
	} {
		if err := c.exec(statement, conversation); err != nil {
			return err
		}
	}
	return nil
}

func mustExist(c *conn, conversation string) error {
	var found bool
	if err := c.get(&found, `SELECT 1 FROM conversations WHERE id = ?`, conversation); err != nil || found {
		return err
	}
	return fmt.Errorf("%w has the id %q", ErrNotFound, conversation)
}

// SetState keeps a value, such as the plan, with a conversation.
func (s *Store) SetState(_ context.Context, conversation, key, value string) error {
	return s.write(func(c *conn) error {
		return c.exec(`INSERT OR REPLACE INTO state VALUES (?, ?, ?)`, conversation, key, s.scrub(value))
	})
}

// State returns what [Store.SetState] kept, or "".
func (s *Store) State(ctx context.Context, conversation, key string) (value string, err error) {
	err = s.read(ctx, func(c *conn) error {
		return c.get(&value, `SELECT value FROM state WHERE conversation = ? AND key = ?`, conversation, key)
	})
	return value, err
}
