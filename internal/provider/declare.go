package provider

import (
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/provider/schema"
	"github.com/mentask-go/mentask/internal/provider/wire"
	"github.com/mentask-go/mentask/llm"
)

// declarations caches adapted schemas, since every request repeats them.
type declarations struct {
	mu      sync.Mutex
	adapted map[schemaKey]adaptedSchema
}

type schemaKey struct {
	schema  string
	dialect schema.Dialect
}

type adaptedSchema struct {
	schema json.RawMessage
	err    error
}

// adapt returns the tools that the service will accept. Any other would fail the whole
// request, so it is left out with a warning.
func (d *declarations) adapt(specs []llm.ToolSpec, dialect schema.Dialect, w *warnings) []llm.ToolSpec {
	kept := make([]llm.ToolSpec, 0, len(specs))
	for _, spec := range specs {
		a := d.schema(spec.Schema, dialect)
		switch {
		case wire.Portable(spec.Name) != spec.Name || spec.Name[0]|0x20 < 'a' || spec.Name[0]|0x20 > 'z':
			a.err = errors.New("a name must start with a letter and have at most 64 letters, digits, _ and -")
		case len(kept) == limits.DeclaredTools:
			a.err = fmt.Errorf("at most %d tools can be declared", limits.DeclaredTools)
		}
		if a.err != nil {
			w.once(fmt.Sprintf("tool %q is not declared to the model: %v", spec.Name, a.err))
			continue
		}
		spec.Schema = a.schema
		kept = append(kept, spec)
	}
	return kept
}

func (d *declarations) schema(raw json.RawMessage, dialect schema.Dialect) adaptedSchema {
	key := schemaKey{string(raw), dialect}
	d.mu.Lock()
	defer d.mu.Unlock()
	a, ok := d.adapted[key]
	if !ok {
		if d.adapted == nil {
			d.adapted = map[schemaKey]adaptedSchema{}
		}
		a.schema, a.err = schema.Adapt(raw, dialect)
		d.adapted[key] = a
	}
	return a
}
