// Runs commands against a store with nested transactions.
package kv_transactions

import (
	"context"
	"fmt"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// commands separated by semicolons
	Script string `json:"script"`
}

type store interface {
	get(string) (string, bool)
	put(string, *string)
}

type root map[string]string

func (r root) get(k string) (v string, ok bool) { v, ok = r[k]; return }

func (r root) put(k string, v *string) {
	if v == nil {
		delete(r, k)
	} else {
		r[k] = *v
	}
}

type txn struct {
	store
	writes map[string]*string
}

func (t *txn) put(k string, v *string) { t.writes[k] = v }

func (t *txn) get(k string) (string, bool) {
	v, ok := t.writes[k]
	if !ok {
		return t.store.get(k)
	} else if v == nil {
		return "", false
	}
	return *v, true
}

func Run(ctx context.Context, in Input) (map[string]any, error) {

	var db store = root{}

	var out []string
	for cmd := range strings.SplitSeq(in.Script, ";") {
		switch f := strings.Fields(cmd); f[0] {
		case "set":
			db.put(f[1], &f[2])
		case "del":
			db.put(f[1], nil)
		case "get":
			out = append(out, fmt.Sprintln(db.get(f[1])))
		case "begin":
			db = &txn{db, map[string]*string{}}
		case "commit", "rollback":
			t, ok := db.(*txn)
			if !ok {
				out = append(out, "no transaction")
				break
			}
			if db = t.store; f[0] == "commit" {
				for k, v := range t.writes {
					db.put(k, v)
				}
			}
		}
	}
	return map[string]any{"out": out, "db": db}, nil
}
