package app

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// Level is the level that the user has fixed, or "" if prompts are classed.
func (a *Agent) Level() string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.level
}

// SetLevel fixes the level of every prompt. "" and "auto" go back to classing them.
func (a *Agent) SetLevel(level string) error {
	if level = strings.ToUpper(level); level == "AUTO" {
		level = ""
	}
	if !slices.Contains([]string{"", "L0", "L1", "L2", "L3"}, level) {
		return fmt.Errorf("there is no level %q: use L0, L1, L2, L3 or auto", level)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.level = level
	return nil
}

func (a *Agent) classify(context.Context, string, string) (level, reason string) {
	if level := a.Level(); level != "" {
		return level, "set by the user"
	}
	return "L2", "the default"
}
