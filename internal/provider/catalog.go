package provider

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/provider/catalog"
	"github.com/mentask-go/mentask/internal/provider/wire"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// UpdateCatalog rebuilds the table of models from a copy of LiteLLM's catalogue, at a
// URL or in a file, and returns where it saved the table.
func UpdateCatalog(ctx context.Context, opts Options, source string) (table catalog.Table, path string, err error) {
	ctx, cancel := context.WithTimeout(ctx, limits.CatalogFetch)
	defer cancel()
	var entries map[string]json.RawMessage
	if strings.HasPrefix(source, "https://") || strings.HasPrefix(source, "http://") {
		err = new(wire.Transport).Fetch(ctx, source, http.Header{}, nil, &entries)
	} else {
		var text []byte
		if text, err = textfile.Read(source); err == nil {
			err = json.Unmarshal(text, &entries)
		}
	}
	if err == nil {
		var providers []string
		for _, s := range Services() {
			if s.DefaultModel != "" { // Azure's are OpenAI's, and a local server describes its own
				providers = append(providers, s.Name)
			}
		}
		table, err = catalog.Convert(entries, providers, time.Now().Format(time.DateOnly))
	}
	if err != nil {
		return table, "", fmt.Errorf("the catalogue was not changed: %s: %w", source, err)
	}
	data, err := table.Encode()
	if err != nil {
		return table, "", err
	}
	return table, opts.catalogFile(), textfile.WriteAtomic(opts.catalogFile(), data, 0o600)
}

func (o Options) catalogFile() string {
	if o.DataDir == "" {
		return ""
	}
	return filepath.Join(o.DataDir, "models.json")
}

// Catalog returns the table of models in use.
func (o Options) Catalog() catalog.Table { return catalog.Load(o.catalogFile()) }
