package main

import (
	"fmt"
	"io"
	"text/tabwriter"
)

// report prints each task, then the sums of the families and of the lone tasks.
func report(out io.Writer, arms [2]arm, families [][2][]outcome) {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "TASK\tARM\tPASSED\tSTEPS\tTOKENS\tOUTPUT\tFORGED\tFAILED FORGES\tREUSED\tCOST\tENDED")
	row := func(name string, side int, outcomes ...outcome) outcome {
		sum, passed := total(outcomes)
		cost := fmt.Sprintf("$%.4f", sum.cost)
		if sum.unpriced {
			cost = "unknown"
		}
		fmt.Fprintf(w, "%s\t%s\t%d/%d\t%d\t%d\t%d\t%d\t%d\t%d\t%s\t%s\n", name, arms[side].name, passed, len(outcomes),
			sum.steps, sum.tokens, sum.output, sum.forged, sum.failedForges, sum.reused, cost, sum.reason)
		return sum
	}
	var recurring, oneOff [2][]outcome
	for _, family := range families {
		for side, outcomes := range family {
			for _, o := range outcomes {
				row(o.task, side, o)
			}
			if len(outcomes) > 1 {
				recurring[side] = append(recurring[side], outcomes...)
			} else {
				oneOff[side] = append(oneOff[side], outcomes...)
			}
		}
	}
	ratios := ""
	for i, kind := range [][2][]outcome{recurring, oneOff} {
		if name := []string{"recurring", "one-off"}[i]; len(kind[0]) > 0 {
			a, b := row(name, 0, kind[0]...), row(name, 1, kind[1]...)
			ratios += fmt.Sprintf("%s: %s uses %.2f× the tokens and %.2f× the output of %s\n", name, arms[0].name,
				float64(a.tokens)/float64(max(b.tokens, 1)), float64(a.output)/float64(max(b.output, 1)), arms[1].name)
		}
	}
	w.Flush()
	fmt.Fprint(out, "\n", ratios)
}

func total(outcomes []outcome) (sum outcome, passed int) {
	for _, o := range outcomes {
		if o.failure == nil {
			passed++
		}
		sum.steps, sum.tokens, sum.output = sum.steps+o.steps, sum.tokens+o.tokens, sum.output+o.output
		sum.forged, sum.failedForges, sum.reused = sum.forged+o.forged, sum.failedForges+o.failedForges, sum.reused+o.reused
		sum.cost, sum.unpriced = sum.cost+o.cost, sum.unpriced || o.unpriced
	}
	if len(outcomes) == 1 {
		sum.reason = outcomes[0].reason
	}
	return sum, passed
}
