package shelltool

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/policy/rule"
	"github.com/mentask-go/mentask/trust"
)

// firstEphemeralPort is where Linux starts to choose ports for programs that ask for any.
const firstEphemeralPort = 32768

// followPorts offers each port on which the job listens to the user's browser,
// until the job ends.
func (j *job) followPorts() {
	tick := time.NewTicker(limits.PortPoll)
	defer tick.Stop()
	for {
		select {
		case <-j.ended:
			return
		case <-tick.C:
			j.checkPorts()
		}
	}
}

// checkPorts publishes at once what a rule allows, and asks about the rest in the background.
func (j *job) checkPorts() {
	if j.asker == nil || j.hasEnded() {
		return
	}
	j.portsMu.Lock()
	defer j.portsMu.Unlock()
	for _, port := range j.confined.Ports() {
		if slices.Contains(j.askedPorts, port) {
			continue
		}
		wanted := rule.Rule{Kind: rule.Listen, Pattern: strconv.Itoa(port)}
		covers := func(r rule.Rule) bool { return r.Kind == rule.Listen && r.Match(wanted.Pattern) }
		rights := j.shell.opts.Rights(j.caller)
		switch {
		case slices.ContainsFunc(rights.Allow, covers) && !slices.ContainsFunc(rights.Forbid, covers):
			j.publish(wanted, port)
		case port < firstEphemeralPort || strings.Contains(j.line, wanted.Pattern) || j.out.mentions(wanted.Pattern):
			go j.publish(wanted, port)
		default:
			continue // a random port that the job has not named is for its own use
		}
		j.askedPorts = append(j.askedPorts, port)
	}
}

func (j *job) publish(wanted rule.Rule, port int) {
	err := j.asker.ask(j.running, wanted, false)
	if err == nil {
		err = j.confined.Publish(port)
	}
	text := fmt.Sprintf("job %d serves http://localhost:%d, for the user's browser and for commands", j.id, port)
	switch {
	case j.hasEnded():
		return
	case errors.Is(err, trust.ErrRefused):
		text = fmt.Sprintf("job %d listens on port %d, which commands reach and the user's browser does not: %v", j.id, port, err)
	case err != nil:
		text = fmt.Sprintf("job %d listens on port %d, which commands reach and the user's browser does not, so choose another: %v", j.id, port, err)
	}
	j.shell.jobs.addNews(j, text)
	j.shell.opts.Notify(j.caller, "port", text)
}

// listensOn reports whether a running job listens on the port.
func (js *jobs) listensOn(port int) bool {
	js.mu.Lock()
	all := slices.Clone(js.all)
	js.mu.Unlock()
	return slices.ContainsFunc(all, func(j *job) bool { return j.confined != nil && slices.Contains(j.confined.Ports(), port) })
}
