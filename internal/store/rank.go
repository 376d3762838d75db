package store

import (
	"database/sql"
	"strings"
	"unicode"
)

// Document is something that [Rank] can find.
type Document struct{ Title, Body string }

// Rank returns the indexes of up to limit documents that have any word of query,
// the best first; of equals, the earlier. The FTS5 index is built in memory for
// each search, which takes milliseconds and can never be out of date.
func Rank(docs []Document, query string, limit int) (found []int, err error) {
	words := strings.FieldsFunc(splitCamel(query), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if len(words) == 0 {
		return nil, nil
	}
	for i, word := range words {
		if words[i] = `"` + word + `"`; len(word) > 3 {
			words[i] += "*"
		}
	}
	c, err := dial("")
	if err != nil {
		return nil, err
	}
	defer c.close()
	if err := c.execScript(`CREATE VIRTUAL TABLE docs USING fts5 (title, body, content = '', tokenize = 'porter unicode61 remove_diacritics 2'); BEGIN`); err != nil {
		return nil, err
	}
	for i, d := range docs {
		if err := c.exec(`INSERT INTO docs (rowid, title, body) VALUES (?, ?, ?)`, i, splitCamel(d.Title), d.Body); err != nil {
			return nil, err
		}
	}
	err = c.each(func(r *sql.Rows) error {
		found = append(found, 0)
		return r.Scan(&found[len(found)-1])
	}, `SELECT rowid FROM docs WHERE docs MATCH ? ORDER BY bm25(docs, 4, 1), rowid LIMIT ?`, strings.Join(words, " OR "), limit)
	return found, err
}

// splitCamel turns "listIssues" into "list Issues".
func splitCamel(name string) string {
	var b strings.Builder
	lower := false
	for _, r := range name {
		if lower && unicode.IsUpper(r) {
			b.WriteByte(' ')
		}
		lower = unicode.IsLower(r)
		b.WriteRune(r)
	}
	return b.String()
}
