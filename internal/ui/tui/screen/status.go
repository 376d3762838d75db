package screen

import (
	"fmt"
	"time"

	"github.com/mentask-go/mentask/trust"
)

// Status is the state of the session that stays in view.
type Status struct {
	Model, Level, Branch string
	Mode                 trust.Mode
	// Planning is set while the agent only studies, whatever the mode.
	Planning bool
	// Used is the number of tokens in the context, and Window its size.
	Used, Window int
	// Cost is nil while no request has had a price.
	Cost *float64
	// PlanDone counts the finished steps of the plan, and PlanSteps all of them.
	PlanDone, PlanSteps int
	// Jobs counts the running background jobs.
	Jobs int

	// Busy is set while there is work to interrupt. If that may take a while,
	// Activity names it, and Since is when it began.
	Busy     bool
	Activity string
	Since    time.Time
	// Waiting is input that the model has not been given yet.
	Waiting []string
}

// Working is the activity of a turn. No other activity can be steered.
const Working = "Working"

// Segments names the parts of the status line, in their usual order.
func Segments() []string {
	return []string{"model", "mode", "level", "context", "cost", "jobs", "branch", "plan"}
}

// Dollars formats a cost to the cent, or with more digits if it is below one cent.
func Dollars(cost float64) string {
	if cost > 0 && cost < 0.01 {
		return fmt.Sprintf("$%.4f", cost)
	}
	return fmt.Sprintf("$%.2f", cost)
}
