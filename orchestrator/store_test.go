package orchestrator_test

import (
	"context"
	"errors"
	"reflect"
	"testing"

	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/orchestrator"
)

type fullDisk struct{ orchestrator.Store }

func (fullDisk) Append(context.Context, string, ...llm.Message) error { return errors.New("no space") }

func TestTheConversationComesAlongToAnotherStore(t *testing.T) {
	var r *rig
	duringTurn := func(ctx context.Context, req llm.Request, delta func(llm.Delta)) (llm.Reply, error) {
		if r.SetStore(ctx, nil) == nil {
			t.Error("the store was swapped during a turn")
		}
		return say("One.")(ctx, req, delta)
	}
	r = newRig(t, nil, call("read_file", "a"), duringTurn, say("Two."), say("Three."))
	other := new(rig)
	if r.SetStore(t.Context(), fullDisk{other}) != nil { // there is nothing to copy yet
		t.Fatal("an empty conversation could not move")
	}
	swap := func(to orchestrator.Store) {
		t.Helper()
		if err := r.SetStore(t.Context(), to); err != nil {
			t.Fatal(err)
		}
	}
	swap(r)
	r.run("first", "completed")
	if r.SetStore(t.Context(), fullDisk{other}) == nil {
		t.Fatal("a failed copy was not reported")
	}
	r.run("second", "completed")

	before := len(r.stored)
	swap(other)
	r.run("third", "completed")
	whole := append([]llm.Message{r.System()}, r.Messages()...)
	if len(r.stored) != before || !reflect.DeepEqual(other.stored, whole) {
		t.Fatalf("the old store grew by %d, and the new one holds %v", len(r.stored)-before, other.stored)
	}
	if swap(r); !reflect.DeepEqual(r.stored, whole) {
		t.Fatalf("after moving back, the first store holds %v", r.stored)
	}
}
