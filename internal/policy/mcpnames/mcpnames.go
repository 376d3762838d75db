// Package mcpnames gives the tools of MCP servers names that every model service
// accepts. Permission rules refer to these names, so a name depends on neither
// the order of a list nor the order in which servers answer.
package mcpnames

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/mentask-go/mentask/internal/limits"
)

const (
	hashBytes = len("_") + 6
	// serverBytes leaves a tool room for a few letters and a hash.
	serverBytes = limits.MCPNameBytes - len("mcp____") - hashBytes - 4
)

// Prefixes maps each server to the start of its tools' names. No prefix begins
// another, so the tools of two servers cannot collide.
func Prefixes(servers []string) map[string]string {
	prefixes := fit(servers, serverBytes, func(name string) string {
		words := strings.FieldsFunc(replaceIllegal(name), func(r rune) bool { return r == '_' })
		return strings.Join(words, "_")
	})
	for server, name := range prefixes {
		prefixes[server] = "mcp__" + name + "__"
	}
	return prefixes
}

// Tools maps each tool of one server to its full name.
func Tools(prefix string, tools []string) map[string]string {
	full := fit(tools, limits.MCPNameBytes-len(prefix), replaceIllegal)
	for tool, name := range full {
		full[tool] = prefix + name
	}
	return full
}

// fit cleans each name. One that is then too long, or that had to change and
// now equals another, gets a hash of its original as a suffix.
func fit(originals []string, room int, clean func(string) string) map[string]string {
	fitted, uses := make(map[string]string, len(originals)), map[string]int{}
	for _, original := range originals {
		if _, seen := fitted[original]; !seen {
			fitted[original] = clean(original)
			uses[fitted[original]]++
		}
	}
	for original, name := range fitted {
		if name != "" && len(name) <= room && (name == original || uses[name] == 1) {
			continue
		}
		stem := strings.TrimRight(name[:min(len(name), room-hashBytes)], "_")
		for seed := original; name == "" || uses[name] > 0; seed += "'" {
			sum := sha256.Sum256([]byte(seed))
			name = strings.TrimPrefix(stem+"_"+hex.EncodeToString(sum[:3]), "_")
		}
		fitted[original] = name
		uses[name]++
	}
	return fitted
}

func replaceIllegal(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
			return r
		}
		return '_'
	}, name)
}
