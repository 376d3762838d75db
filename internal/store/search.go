package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/llm"
)

// Hit is a conversation that a search found.
type Hit struct {
	Conversation
	// Snippet is the text around the best match.
	Snippet string `json:"snippet"`
}

// Search finds the conversations in which one message has all the words of
// query, or words that start with them, the best match first. The query has no
// operators.
func (s *Store) Search(ctx context.Context, query string, f Filter) ([]Hit, error) {
	words := strings.Fields(strings.ReplaceAll(query, "\x00", " "))
	if len(words) == 0 {
		return nil, errors.New("nothing to search for: give one word or more")
	}
	if err := s.updateIndex(ctx); err != nil {
		return nil, err
	}
	scan := func(r *sql.Rows) (Hit, error) {
		var snippet string
		c, err := scanConversation(r, &snippet)
		return Hit{c, strings.Join(strings.Fields(snippet), " ")}, err
	}
	if slices.ContainsFunc(words, needsScan) {
		list, _ := json.Marshal(words) // strings always encode
		return collect(ctx, s, scan, scanQuery, string(list), f.Workspace, f.limit(), words[0], f.Principal)
	}
	for i, word := range words {
		words[i] = `"` + strings.ReplaceAll(word, `"`, `""`) + `"*`
	}
	return collect(ctx, s, scan, matchQuery, strings.Join(words, " "), f.Workspace, f.limit(), f.Principal)
}

const matchQuery = `
	WITH best AS MATERIALIZED (
		SELECT m.conversation, m.id, min(i.rank) AS score
		FROM message_index i JOIN messages m ON m.id = i.rowid JOIN conversations c ON c.id = m.conversation
		WHERE message_index MATCH ?1 AND ?2 IN ('', c.workspace) AND ?4 IN ('', ` + conversationPrincipal + `)
		GROUP BY m.conversation ORDER BY score, c.updated DESC LIMIT ?3)
	SELECT ` + conversationColumns + `,
		(SELECT snippet(message_index, 0, '', '', '…', 16) FROM message_index WHERE message_index MATCH ?1 AND rowid = best.id)
	FROM best JOIN conversations c ON c.id = best.conversation ORDER BY score, c.updated DESC`

const scanQuery = `
	SELECT ` + conversationColumns + `, substr(i.text, max(1, instr(lower(i.text), lower(?4)) - 30), 100)
	FROM message_index i JOIN messages m ON m.id = i.rowid JOIN conversations c ON c.id = m.conversation
	WHERE ?2 IN ('', c.workspace) AND ?5 IN ('', ` + conversationPrincipal + `)
		AND NOT EXISTS (SELECT 1 FROM json_each(?1) WHERE instr(lower(i.text), lower(value)) = 0)
	GROUP BY c.id ORDER BY c.updated DESC LIMIT ?3`

// needsScan reports whether the index cannot find a word: it is all
// punctuation, or in a script that puts no spaces between words.
func needsScan(word string) bool {
	return !strings.ContainsFunc(word, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) ||
		strings.ContainsFunc(word, func(r rune) bool {
			return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer)
		})
}

// updateIndex adds the messages that were stored since the last search.
func (s *Store) updateIndex(ctx context.Context) error {
	for more := true; more; {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := s.write(func(c *conn) (err error) {
			more, err = indexBatch(c)
			return err
		}); err != nil {
			return err
		}
	}
	return nil
}

func indexBatch(c *conn) (more bool, err error) {
	var last int64
	if err := c.get(&last, `SELECT rowid FROM message_index ORDER BY rowid DESC LIMIT 1`); err != nil {
		return false, err
	}
	texts := map[int64]string{}
	err = c.each(func(r *sql.Rows) error {
		var id int64
		var body sql.RawBytes
		if err := r.Scan(&id, &body); err != nil {
			return err
		}
		m, err := decode(body)
		texts[id] = searchText(m)
		return err
	}, `SELECT id, CAST(body AS BLOB) FROM messages WHERE id > ? AND role <> 'system' AND NOT carried ORDER BY id LIMIT ?`,
		last, limits.StoreIndexBatch)
	if err != nil {
		return false, err
	}
	for _, id := range slices.Sorted(maps.Keys(texts)) {
		if err := c.exec(`INSERT INTO message_index (rowid, text) VALUES (?, ?)`, id, texts[id]); err != nil {
			return false, err
		}
	}
	return len(texts) == limits.StoreIndexBatch, nil
}

// searchText has the arguments of calls decoded, or an escaped newline would
// glue an "n" to the word after it.
func searchText(m llm.Message) string {
	parts := []string{m.Text}
	for _, call := range m.Calls {
		parts = append(parts, call.Name)
		dec := json.NewDecoder(strings.NewReader(string(call.Arguments)))
		for token, err := dec.Token(); err == nil; token, err = dec.Token() {
			if text, ok := token.(string); ok {
				parts = append(parts, text)
			}
		}
	}
	return strings.Join(parts, "\n")
}
