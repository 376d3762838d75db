package doctor

import (
	"testing"

	"github.com/mentask-go/mentask/forge"
)

func TestAnInterpreterThatRefusesEverything(t *testing.T) {
	const refusal = "tool.go:1:1: this mentask was built with go9; to mend it, run `this`"
	for status, loaded := range map[Status]forge.Outcome{
		Failed:  {Stage: "unsupported", Message: refusal},
		Warning: {Engine: "native", Message: refusal},
	} {
		want := Finding{Check: "interpreter", Status: status, Detail: "this mentask was built with go9", Remedy: "to mend it, run `this`"}
		if got := interpreterFinding(loaded); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}
