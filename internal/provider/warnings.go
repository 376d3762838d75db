package provider

import "sync"

// warnings reports each distinct warning once.
type warnings struct {
	tell func(string)
	told sync.Map
}

func (w *warnings) once(text string) {
	if _, told := w.told.LoadOrStore(text, true); !told && w.tell != nil {
		w.tell(text)
	}
}
