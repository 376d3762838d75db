package orchestrator

import "github.com/mentask-go/mentask/event"

// fragmentEmitter emits streamed text of one type, scrubbed. It holds back an end that
// may be the start of a secret, since the rest would come in the next fragment.
type fragmentEmitter struct {
	turn *turn
	kind event.Type
	held string
}

func (f *fragmentEmitter) add(fragment string) {
	f.held += fragment
	if settled := f.turn.opts.Settled; settled != nil {
		f.emit(settled(f.held))
	} else {
		f.flush()
	}
}

func (f *fragmentEmitter) flush() { f.emit(len(f.held)) }

func (f *fragmentEmitter) emit(length int) {
	if length > 0 {
		f.turn.emit(event.Event{Type: f.kind, Text: f.turn.scrub(f.held[:length])})
		f.held = f.held[length:]
	}
}
