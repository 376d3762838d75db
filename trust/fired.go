package trust

import "slices"

// The gate's own guards, as [Options.Fired] names them.
const (
	modeGuard      = "mode"
	trustGuard     = "folder trust"
	secretGuard    = "secret paths"
	protectedGuard = "protected paths"
	sandboxGuard   = "sandbox"
	lossGuard      = "unsaved work"
)

// reportFired names the guards that refuse the call, or else those that ask about it.
func (j *judgement) reportFired() {
	fired := j.refusing
	if j.refusal == nil && !j.req.ByUser {
		fired = j.asking
	}
	if report := j.gate.opts.Fired; report != nil {
		for _, guard := range slices.Compact(slices.Sorted(slices.Values(fired))) {
			report(guard)
		}
	}
}
