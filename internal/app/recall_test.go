package app

import (
	"errors"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/internal/builtin/recall"
	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/store"
	"github.com/mentask-go/mentask/trust"
)

func TestARewoundTurnIsNeitherRecalledNorKept(t *testing.T) {
	const first, second = `run_shell_command {"command":"expr 2 + 3 > sum.txt # add apples"}`, `run_shell_command {"command":"seq 9 > nine.txt # number pears"}`
	s := connected(t, openWorkspace(t, scratchDirs(t), config.Flags{}), SessionOptions{Provider: &scripted{}})
	s.SetMode(trust.Full)
	recalled := func(prompt string) bool {
		_, found, err := recall.Find(t.Context(), s.store, Owner, prompt, func(job store.Job) bool { return job.Prompt == prompt })
		return found && err == nil
	}
	answer(t, s, first)
	if answer(t, s, second); !recalled(second) {
		t.Fatal("the turn is not recalled even before the rewind")
	}
	if _, err := s.Rewind(t.Context(), 1); err != nil {
		t.Fatal(err)
	}
	if !recalled(first) || recalled(second) {
		t.Errorf("the turn that stays is recalled: %t; the rewound one: %t", recalled(first), recalled(second))
	}
	if calls := s.latestTurn(pastTurn.hasSuccess).succeeded; len(calls) != 1 || !strings.Contains(string(calls[0].Input), "apples") {
		t.Errorf("the last calls are %s", calls)
	}
}

func TestAGuestNeitherAcceptsNorRemovesRoutines(t *testing.T) {
	s := connected(t, openWorkspace(t, scratchDirs(t), config.Flags{}), SessionOptions{Principal: "ann", Provider: &scripted{}})
	_, accepting := s.AcceptRoutines(t.Context(), "total")
	if removing := s.RemoveRoutines(t.Context(), "total"); !errors.Is(accepting, errOwnersRoutines) || !errors.Is(removing, errOwnersRoutines) {
		t.Errorf("accepting: %v; removing: %v", accepting, removing)
	}
}
