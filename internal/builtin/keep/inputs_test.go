package keep

import (
	"strings"
	"testing"
)

func TestWhatThePromptsValuesMakeOfACommand(t *testing.T) {
	for _, c := range []struct{ command, values, want string }{
		{"wc -l in-2026-08.csv", "in-2026-08.csv", "wc -l {value}\nTo run it: /t value=in-2026-08.csv"},
		{"sort in-2026-08.csv > out/2026-08.csv", "in-2026-08.csv", "sort in-{value}.csv > out/{value}.csv\nTo run it: /t value=2026-08"},
		{"join a-2026-08.csv b-2026-08.csv > c-2026-08.csv", "a-2026-08.csv,b-2026-08.csv", "join a-{value}.csv b-{value}.csv > c-{value}.csv\nTo run it: /t value=2026-08"},
		{"sort in-2026.csv > out-2026.csv", "in-2026.csv,out-2026.csv", "sort {value} > {value2}\nTo run it: /t value=in-2026.csv value2=out-2026.csv"},
		{"sort in-2026.csv > out-2026.csv", "in-2026.csv", "sort in-{value}.csv > out-{value}.csv\nTo run it: /t value=2026"},
		{"grep -c 2026-08 in-2026-08.csv", "in-2026-08.csv", "grep -c {value} in-{value}.csv\nTo run it: /t value=2026-08"},
		{"head -n 100 part100.csv", "part100.csv", "head -n 100 {value}\nTo run it: /t value=part100.csv"},
		{"sort day1.log 2>/dev/null > sorted.log", "day1.log", "sort {value} 2>/dev/null > sorted.log\nCareful: whatever the arguments, it overwrites sorted.log\nTo run it: /t value=day1.log"},
		{"sort day1.log > out1.log", "1", "sort day{value}.log > out{value}.log\nTo run it: /t value=1"},
		{`wc -l "my notes.md"`, "my notes.md", "wc -l \"{value}\"\nTo run it: /t value=\"my notes.md\""},
		{"mkdir -p old && mv in/a.csv old/", "in/a.csv", "mkdir -p old && mv {value} old/\nTo run it: /t value=in/a.csv"},
		{"sum --from 2026-08-01 --to 2026-09-01", "2026-08", "sum --from {value}-01 --to 2026-09-01\nCareful: whatever the arguments, it uses 2026-09-01\nTo run it: /t value=2026-08"},
		{"report 2026-08.csv 2026_08.txt", "2026-08.csv", "report {value} 2026_08.txt\nCareful: whatever the arguments, it uses 2026_08\nTo run it: /t value=2026-08.csv"},
		{"date > now.txt", "absent.txt", "date > now.txt\nTo run it: /t"},
	} {
		arguments := encode(commandCall{Command: c.command})
		if got := Summary("t", arguments, Inputs(arguments, strings.Split(c.values, ",")), "/project"); got != "t runs: "+c.want {
			t.Errorf("%s with %s:\n%s", c.command, c.values, got)
		}
	}
}
