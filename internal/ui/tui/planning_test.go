package tui_test

import (
	"strings"
	"testing"
)

func TestAPlanIsEditedAndThenCarriedOut(t *testing.T) {
	u := newUser(t, `
call write_file {"path":"early.txt","content":"x"}
expect refused
say "1. Write a.txt\n2. Check it"
expect This turn is for planning
say "1. Write a.txt\n2. Check it twice"
expect The user edited the plan
expect 1\. \[active\] Write b.txt
reject This turn is for planning
call write_file {"path":"b.txt","content":"b\n"}
say Written.`)
	u.env = append(u.env, `EDITOR=sh -c 'printf "1. Write b.txt\n" >"$1"' sh`)
	u.start()
	u.Type("/plan add a file" + enter)
	u.sees("Go ahead with this plan?", "▸ not yet")
	u.Type(enter)
	u.sees(idle, "planning")
	u.holds("early.txt", "")

	u.Type("check it better" + enter)
	u.sees("Check it twice", "▸ not yet")
	u.Type(down)
	u.sees("▸ edit")
	u.Type(enter)
	u.sees("Write b.txt", "▸ not yet")
	u.Type(down + down)
	u.sees("▸ auto")
	u.Type(enter)
	u.sees("Written.", idle, "auto", "plan 0/1")
	u.holds("b.txt", "b\n")
}

func TestASideQuestionLeavesNoTrace(t *testing.T) {
	u := newUser(t, "say Apples.\nexpect what colour\nsay Red.\nsay Pears.")
	u.start()
	u.says("name a fruit", "Apples.")
	u.says("/btw what colour?", "Red.")
	u.says("name another", "Pears.")
	requests := u.model.Requests()
	if aside := string(requests[1].Body); !strings.Contains(aside, "Apples.") {
		t.Errorf("the side question lacks the conversation: %s", aside)
	}
	if last := string(requests[2].Body); strings.Contains(last, "what colour") || strings.Contains(last, "Red.") {
		t.Errorf("the side question stayed: %s", last)
	}
}

func TestASkillKeepsItsNameFromANewerCommand(t *testing.T) {
	u := newUser(t, "expect Read every line\nsay Reviewed.\nexpect Read every line\nsay Listed.")
	for _, name := range []string{"review", "jobs"} {
		u.write("../.config/mentask/skills/"+name+"/SKILL.md", "---\nname: "+name+"\ndescription: My own\n---\nRead every line.\n")
	}
	u.start()
	u.says("/review", "Reviewed.")
	u.says("/jobs", "Listed.")
}
