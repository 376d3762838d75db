package orchestrator

import "github.com/mentask-go/mentask/event"

// fragments emits streamed text of one type, scrubbed. It holds back an end that
// may be the start of a secret, since the rest would come in the next fragment.
type fragments struct {
	turn *turn
	kind event.Type
	held string
}

func (f *fragments) add(fragment string) {
	f.held += fragment
	if settled := f.turn.opts.Settled; settled != nil {
		f.emit(settled(f.held))
	} else {
		f.flush()
	}
}

func (f *fragments) flush() { f.emit(len(f.held)) }

func (f *fragments) emit(length int) {
	if length > 0 {
		f.turn.emit(event.Event{Type: f.kind, Text: f.turn.scrub(f.held[:length])})
		f.held = f.held[length:]
	}
}
