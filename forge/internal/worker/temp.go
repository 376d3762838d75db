package worker

import (
	"context"
	"time"

	"github.com/mentask-go/mentask/forge/internal/fault"
	"github.com/mentask-go/mentask/internal/limits"
)

// checkTemp returns an error if the worker's temp folder, which lies in memory,
// exceeds the memory limit.
func (w *Worker) checkTemp() error {
	if w.temp == nil || w.temp.Used() <= w.opts.Memory {
		return nil
	}
	return fault.New(fault.Limit, "the plugin's temp folder, which lies in memory, passed the memory limit of %s; write less there, or raise plugins.max_memory", fault.Size(w.opts.Memory))
}

// watchTemp stops a call whose temp folder grows too large. The kernel would
// only fail the write, which a plugin may take for something else, or ignore.
func (w *Worker) watchTemp(ctx context.Context, stop context.CancelCauseFunc) {
	for tick := time.Tick(limits.PluginTempPoll); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
			if err := w.checkTemp(); err != nil {
				stop(err)
			}
		}
	}
}
