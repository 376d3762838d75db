package shelltool

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/mentask-go/mentask/internal/policy/rule"
	"github.com/mentask-go/mentask/trust"
)

// pathAnswers remembers, for each caller, what the user said when asked to open a
// path.
type pathAnswers struct {
	mu sync.Mutex
	// accepted are open to the next command, and refused are not asked about again.
	accepted map[string][]rule.Rule
	refused  map[string]map[rule.Rule]error
}

func (a *pathAnswers) record(caller string, r rule.Rule, refusal error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.accepted == nil {
		a.accepted, a.refused = map[string][]rule.Rule{}, map[string]map[rule.Rule]error{}
	}
	switch {
	case refusal == nil:
		a.accepted[caller] = append(a.accepted[caller], r)
	case a.refused[caller] == nil:
		a.refused[caller] = map[rule.Rule]error{r: refusal}
	default:
		a.refused[caller][r] = refusal
	}
}

func (a *pathAnswers) refusal(caller string, r rule.Rule) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.refused[caller][r]
}

func (a *pathAnswers) takeAccepted(caller string) []rule.Rule {
	a.mu.Lock()
	defer a.mu.Unlock()
	defer delete(a.accepted, caller)
	return a.accepted[caller]
}

func (a *pathAnswers) forget(caller string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.accepted, caller)
	delete(a.refused, caller)
}

// askToOpen asks the user to open a path, and returns a note on the answer.
func (c *command) askToOpen(ctx context.Context, r rule.Rule) string {
	blocked := "the sandbox blocked it for lack of the rule " + r.String()
	answers := &c.shell.pathAnswers
	if c.asker == nil {
		return blocked
	}
	err := answers.refusal(c.caller, r)
	if err == nil {
		if err = c.asker.ask(ctx, r, false); err == nil || errors.Is(err, trust.ErrRefused) {
			answers.record(c.caller, r, err)
		}
	}
	if err != nil {
		return fmt.Sprintf("%s, which was %v", blocked, err)
	}
	return blocked + ", which the user has now granted: run the command again"
}
