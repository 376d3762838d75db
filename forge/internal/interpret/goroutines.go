package interpret

import (
	"fmt"
	"os"
	"reflect"
)

// spawn is the go statement.
func (p *Program) spawn(fn any, args ...any) {
	p.running.Add(1)
	go func() {
		defer p.running.Add(-1)
		p.runOrExit(func() { p.invoke(pendingCall{fn, args}) })
	}()
}

// runOrExit runs the body of a goroutine. As in a compiled program a panic ends the
// process, but the report shows the plugin's line and none of the interpreter's.
func (p *Program) runOrExit(f func()) {
	defer func() {
		if r := recover(); r != nil {
			fmt.Fprintln(os.Stderr, p.panics.report(r))
			os.Exit(2)
		}
	}()
	f()
}

func (p *Program) send(site string, channel, value any) {
	p.runAt(site, func() { reflect.ValueOf(channel).Send(reflect.ValueOf(value)) })
}

func (p *Program) closeChan(site string, channel any) { p.runAt(site, reflect.ValueOf(channel).Close) }

// selectCase is the select statement. Each letter of kinds is a case: s sends,
// r receives and d is the default. For each s and r, args has a channel and then
// the value to send, or a pointer to where to put the one received.
func (p *Program) selectCase(site, kinds string, args ...any) (chosen int, ok bool) {
	cases := make([]reflect.SelectCase, len(kinds))
	for i, kind := range kinds {
		switch kind {
		case 's':
			cases[i] = reflect.SelectCase{Dir: reflect.SelectSend, Chan: reflect.ValueOf(args[2*i]), Send: reflect.ValueOf(args[2*i+1])}
		case 'r':
			cases[i] = reflect.SelectCase{Dir: reflect.SelectRecv, Chan: reflect.ValueOf(args[2*i])}
		default:
			cases[i].Dir = reflect.SelectDefault
		}
	}
	var received reflect.Value
	p.runAt(site, func() { chosen, received, ok = reflect.Select(cases) })
	switch kinds[chosen] {
	case 'r':
		reflect.ValueOf(args[2*chosen+1]).Elem().Set(received)
	case 'd':
		chosen = -1
	}
	return chosen, ok
}
