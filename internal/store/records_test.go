package store

import (
	"fmt"
	"testing"
)

func TestSavingsCountLosses(t *testing.T) {
	s := open(t, Options{Workspace: "/w"})
	for _, j := range []Job{
		{Good: true, Tokens: 900},
		{Good: true, Tokens: 1100, Family: 1},
		{Good: true, Tokens: 50_000}, // another job
		{Good: true, Tokens: 200, Family: 1, Used: "tally"},
		{Good: false, Tokens: 700, Family: 1, Used: "tally"},
	} {
		check(s.AddJob(j, nil))
	}
	check(s.AddForgingCost("tally", 300))
	check(s.AddForgingCost("unused", 40))
	got := must(s.Savings(t.Context()))
	if text := fmt.Sprint(got[0].Turns, got[0].Spent, *got[0].Without, *got[0].Saved, got[1].Made, got[1].Saved); text != "2 900 1000 -200 40 <nil>" {
		t.Error(text)
	}
}

func TestARecordStartsAfreshWithEachVersion(t *testing.T) {
	s := open(t, Options{Workspace: "/w"})
	for _, r := range []Record{{"a", 3, 0, 0}, {"a", 0, 1, 1}, {"b", 0, 1, 0}, {"b", 0, 1, 1}} {
		check(s.AddRecord("tally", r))
	}
	if got := must(s.Record(t.Context(), "tally")); got != (Record{"b", 0, 2, 1}) {
		t.Errorf("got %+v", got)
	}
}
