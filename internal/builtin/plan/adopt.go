package plan

import (
	"context"
	"regexp"
	"strings"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/store"
)

// Adopt makes the steps of a plan in Markdown a conversation's checklist.
func Adopt(ctx context.Context, db *store.Store, conversation, markdown string) ([]event.Step, error) {
	steps, err := input{Steps: stepsOf(markdown)}.apply(nil)
	if err != nil {
		return nil, err
	}
	return steps, save(ctx, db, conversation, steps)
}

// stepsOf takes the first line of each outermost numbered item or heading or,
// if there is none, of each bullet. A plan with no list is one step.
func stepsOf(markdown string) []string {
	for _, marker := range []string{`(?:#+ +)?(?:\*\*)?\d+[.)]`, `[-*+](?: \[.\])?`} {
		item := regexp.MustCompile(`^ ?` + marker + ` +(\S.*)`)
		var steps []string
		inCode := false
		for line := range strings.Lines(markdown) {
			if strings.HasPrefix(strings.TrimSpace(line), "```") {
				inCode = !inCode
			} else if match := item.FindStringSubmatch(line); match != nil && !inCode {
				steps = append(steps, strings.ReplaceAll(match[1], "**", ""))
			}
		}
		if len(steps) > limits.PlanSteps {
			steps = append(steps[:limits.PlanSteps-1], "The remaining steps of the plan")
		}
		if len(steps) > 0 {
			return steps
		}
	}
	return []string{"Carry out the plan"}
}
