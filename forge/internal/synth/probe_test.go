package synth

import (
	"reflect"
	"slices"
	"testing"
	"unsafe"
)

const word = unsafe.Sizeof(uintptr(0))

// withNewField returns the descriptor of t as a Go would write it that had
// added a word at the given offset.
func withNewField(t reflect.Type, at uintptr) *header {
	size := kindSize(t.Kind()) + unsafe.Sizeof(uncommon{}) + unsafe.Sizeof(method{})
	words := slices.Clone(unsafe.Slice((*uintptr)(unsafe.Pointer(headerOf(t))), size/word))
	words = slices.Insert(append(words, make([]uintptr, 64)...), int(at/word), 0)
	return (*header)(unsafe.Pointer(&words[0]))
}

func TestThisGoIsKnown(t *testing.T) {
	if err := checkLayout(); err != nil {
		t.Fatal(err)
	}
}

func TestANewFieldInAnyDescriptorIsNoticed(t *testing.T) {
	for _, probe := range probes() {
		size := kindSize(probe.Kind())
		if !matchesProbe(withNewField(probe, 60*word), probe) {
			t.Errorf("%s: an unchanged copy is rejected", probe.Kind())
		}
		for at := uintptr(0); at <= size; at += word {
			if matchesProbe(withNewField(probe, at), probe) {
				t.Errorf("%s: a new field at offset %d passes", probe.Kind(), at)
			}
		}
	}
}

func TestALongerMapDescriptorIsMeasured(t *testing.T) {
	longer := withNewField(reflect.TypeFor[probeMap](), mapSize()-word)
	if got := measureMap(longer); got != mapSize()+word {
		t.Errorf("measured %d bytes, want %d", got, mapSize()+word)
	}
}
