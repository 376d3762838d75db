package plan

import (
	"strings"
	"testing"

	"github.com/mentask-go/mentask/internal/limits"
)

func TestStepsOfAPlan(t *testing.T) {
	for markdown, want := range map[string]string{
		"Found:\n- a cause\n\n1. Fix `a.go`\n   1. inner\n2) **Test** it\n": "Fix `a.go`|Test it",
		"### 1. First\ntext\n**2. Second**\n```\n3. code\n```\n":            "First|Second",
		"- [ ] one\n  - inner\n* two\n":                                     "one|two",
		"Just rename it. 1.5 is the version.":                               "Carry out the plan",
	} {
		if got := strings.Join(stepsOf(markdown), "|"); got != want {
			t.Errorf("%q: got %q, want %q", markdown, got, want)
		}
	}
	if got := stepsOf(strings.Repeat("1. step\n", 500)); len(got) != limits.PlanSteps {
		t.Errorf("a long plan has %d steps", len(got))
	}
}
