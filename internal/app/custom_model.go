package app

import (
	"context"
	"fmt"
	"strings"

	"github.com/mentask-go/mentask/internal/provider/catalog"
	"github.com/mentask-go/mentask/llm"
)

// modelFor opens the model that a definition names. It returns nil, and says so
// if that was not meant, when the conversation's own model is to be used.
func (s *Session) modelFor(ctx context.Context, written, origin string) llm.Provider {
	id, current := written, s.Model().ID
	switch {
	case written == "":
		return nil
	case strings.Contains(written, ":"):
	case strings.HasPrefix(current, "anthropic:"):
		id = claudeModel(strings.ToLower(written))
	case strings.EqualFold(written, "haiku"):
		id = s.config().SmallModel
	default:
		id = ""
	}
	if id == current {
		return nil
	}
	why := "write it as PROVIDER:NAME"
	if id != "" {
		p, err := s.openModel(ctx, id)
		if err == nil {
			return p
		}
		why = err.Error()
	}
	s.warner("model")(fmt.Sprintf("%s asks for the model %q, and gets %s: %s", origin, written, current, why))
	return nil
}

// claudeModel returns the model that a name of Claude Code's stands for: a full
// name, or the newest of a family such as "sonnet". It returns "" for any other.
func claudeModel(name string) string {
	if strings.HasPrefix(name, "claude-") {
		return "anthropic:" + name
	}
	family := "claude-" + name + "-"
	if newest, _ := catalog.Load("").MostSimilar(family+"99", "anthropic"); strings.HasPrefix(newest.Name(), family) {
		return newest.ID
	}
	return ""
}
