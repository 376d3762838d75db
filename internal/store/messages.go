package store

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/textfile"
	"github.com/mentask-go/mentask/llm"
)

// Entry is a message of a transcript.
type Entry struct {
	Time time.Time `json:"time"`
	llm.Message
}

// Append adds messages to a conversation, all or none, creating it if need be.
func (s *Store) Append(_ context.Context, conversation string, msgs ...llm.Message) error {
	if len(msgs) == 0 {
		return nil
	}
	var title, model string
	var shown int
	bodies := make([]string, len(msgs))
	for i, m := range msgs {
		m = s.scrubbed(m)
		body, err := encode(m)
		if err != nil {
			return fmt.Errorf("cannot store a %s message: %w", m.Role, err)
		}
		bodies[i] = body
		if m.Carried || m.Role == llm.System {
			continue
		}
		shown++
		if m.Role == llm.User && title == "" {
			title = Title(m.Text)
		}
		if m.Model != "" {
			model = m.Model
		}
	}
	now := s.now().UnixMicro()
	return s.write(func(c *conn) error {
		if err := s.claim(conversation); err != nil {
			return err
		}
		for i, m := range msgs {
			if err := c.exec(`INSERT INTO messages (conversation, role, carried, time, body) VALUES (?, ?, ?, ?, ?)`,
				conversation, string(m.Role), m.Carried, now, bodies[i]); err != nil {
				return err
			}
		}
		return c.exec(`INSERT INTO conversations VALUES (?1, ?2, ?3, ?4, '', ?5, ?6, ?6)
			ON CONFLICT (id) DO UPDATE SET updated = ?6, messages = messages + ?5,
				title = iif(title = '', ?3, title), model = iif(?4 = '', model, ?4)`,
			conversation, s.opts.Workspace, title, model, shown, now)
	})
}

// Load returns a conversation's present context: its messages from the last
// System message on. A conversation that does not exist has none.
func (s *Store) Load(ctx context.Context, conversation string) ([]llm.Message, error) {
	return collect(ctx, s, func(r *sql.Rows) (llm.Message, error) {
		var body sql.RawBytes
		if err := r.Scan(&body); err != nil {
			return llm.Message{}, err
		}
		return decode(body)
	}, `SELECT CAST(body AS BLOB) FROM messages WHERE conversation = ?1 AND id >= (
			SELECT coalesce(max(id), 0) FROM messages WHERE conversation = ?1 AND role = 'system')
		ORDER BY id`, conversation)
}

// Transcript returns all that was said in a conversation, once each. It has the
// System messages that open each context, and none of the carried copies.
func (s *Store) Transcript(ctx context.Context, conversation string) ([]Entry, error) {
	return collect(ctx, s, func(r *sql.Rows) (Entry, error) {
		var at int64
		var body sql.RawBytes
		if err := r.Scan(&at, &body); err != nil {
			return Entry{}, err
		}
		m, err := decode(body)
		return Entry{time.UnixMicro(at), m}, err
	}, `SELECT time, CAST(body AS BLOB) FROM messages WHERE conversation = ? AND NOT carried ORDER BY id`, conversation)
}

// record is the stored form of a message.
type record struct {
	llm.Message
	// Verbatim repeats the message's embedded JSON when encoding would drop its
	// white space. A resumed request must match the earlier ones byte for byte.
	Verbatim []string `json:"verbatim,omitempty"`
}

func embeddedJSON(m *llm.Message) []*json.RawMessage {
	all := []*json.RawMessage{&m.Replay}
	for i := range m.Calls {
		all = append(all, &m.Calls[i].Arguments)
	}
	for i := range m.Tools {
		all = append(all, &m.Tools[i].Schema)
	}
	return all
}

func encode(m llm.Message) (string, error) {
	rec := record{Message: m}
	var buf bytes.Buffer
	for i, raw := range embeddedJSON(&m) {
		buf.Reset()
		if len(*raw) > 0 && json.Compact(&buf, *raw) == nil && buf.Len() != len(*raw) {
			rec.Verbatim = append(rec.Verbatim, make([]string, i-len(rec.Verbatim))...)
			rec.Verbatim = append(rec.Verbatim, string(*raw))
		}
	}
	data, err := textfile.EncodeJSON(rec)
	return string(data), err
}

func decode(body []byte) (llm.Message, error) {
	var rec record
	if err := json.Unmarshal(body, &rec); err != nil {
		return llm.Message{}, fmt.Errorf("%w: %w", errBadRow, err)
	}
	if len(rec.Verbatim) > 0 {
		for i, raw := range embeddedJSON(&rec.Message) {
			if i < len(rec.Verbatim) && rec.Verbatim[i] != "" {
				*raw = json.RawMessage(rec.Verbatim[i])
			}
		}
	}
	return rec.Message, nil
}

func (s *Store) scrubbed(m llm.Message) llm.Message {
	m.Text, m.Note, m.Reasoning = s.scrub(m.Text), s.scrub(m.Note), s.scrub(m.Reasoning)
	m.Calls = slices.Clone(m.Calls)
	for i, call := range m.Calls {
		if clean := s.scrub(string(call.Arguments)); clean != string(call.Arguments) {
			m.Calls[i].Arguments = json.RawMessage(clean)
			if !json.Valid(m.Calls[i].Arguments) {
				m.Calls[i].Arguments = json.RawMessage("{}")
			}
		}
	}
	// Signed state cannot be edited, and a provider does without it.
	if replay := string(m.Replay); s.scrub(replay) != replay {
		m.Replay = nil
	}
	return m
}

// Title is the start of a prompt, on one line.
func Title(prompt string) string {
	var title []rune
	for word := range strings.FieldsSeq(prompt) {
		if len(title) > 0 {
			title = append(title, ' ')
		}
		if title = append(title, []rune(word)...); len(title) > limits.TitleRunes {
			return string(title[:limits.TitleRunes-1]) + "…"
		}
	}
	return string(title)
}
