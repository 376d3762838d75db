package vault

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"
)

// Mask stands in for a secret in scrubbed text.
const Mask = "[secret]"

// Scrubber masks known secret values. The zero value is ready, a nil one masks
// nothing, and both are safe for concurrent use.
//
// It guards against accidents. It does not recognise a secret that was encoded
// or split on purpose.
type Scrubber struct {
	mu     sync.RWMutex
	values []string
}

// Add makes values secret. Placeholders and very short values are ignored.
func (s *Scrubber) Add(values ...string) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, value := range values {
		if value = strings.TrimSpace(value); isPlaceholder(value) {
			continue
		}
		for _, form := range []string{value, inJSON(value, true), inJSON(value, false)} {
			if !slices.Contains(s.values, form) {
				s.values = append(s.values, form)
			}
		}
	}
}

// AddEnviron adds the provider keys in an environment, and long values whose
// names mark them as credentials, such as GITHUB_TOKEN.
func (s *Scrubber) AddEnviron(environ []string) {
	for _, entry := range environ {
		if name, value, _ := strings.Cut(entry, "="); IsProviderKey(name) || looksSecret(name, value) {
			s.Add(value)
		}
	}
}

// Scrub replaces every secret in text with [Mask]. Secrets that overlap become
// one mask, so that no part of either shows.
func (s *Scrubber) Scrub(text string) string {
	spans := s.find(text)
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	var out strings.Builder
	done := 0
	for _, sp := range spans {
		if sp.start >= done {
			out.WriteString(text[done:sp.start])
			out.WriteString(Mask)
		}
		done = max(done, sp.end)
	}
	out.WriteString(text[done:])
	return out.String()
}

// Settled returns how many bytes of a streamed text can be scrubbed and shown now. It
// holds back a tail that could be the start of a secret, and never cuts a secret in two.
func (s *Scrubber) Settled(text string) int {
	if s == nil {
		return len(text)
	}
	end := len(text)
	s.mu.RLock()
	for _, value := range s.values {
		for at := max(0, len(text)-len(value)+1); at < end; at++ {
			if strings.HasPrefix(value, text[at:]) {
				end = at
			}
		}
	}
	s.mu.RUnlock()
	spans := s.find(text)
	slices.SortFunc(spans, func(a, b span) int { return b.start - a.start })
	for _, sp := range spans {
		if sp.start < end && end < sp.end {
			end = sp.start
		}
	}
	return end
}

type span struct{ start, end int }

func (s *Scrubber) find(text string) []span {
	if s == nil {
		return nil
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	var spans []span
	for _, value := range s.values {
		for from := 0; ; {
			i := strings.Index(text[from:], value)
			if i < 0 {
				break
			}
			spans = append(spans, span{from + i, from + i + len(value)})
			from += i + len(value)
		}
	}
	return spans
}

// inJSON spells a value as it stands inside a JSON string.
func inJSON(value string, escapeHTML bool) string {
	var out strings.Builder
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(escapeHTML)
	_ = enc.Encode(value) // a string always encodes
	return out.String()[1 : out.Len()-len("\"\n")]
}
