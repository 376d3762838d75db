package tui_test

import "testing"

func TestACommandGoesToTheBackgroundAndIsStopped(t *testing.T) {
	u := newUser(t, `
call run_shell_command {"command":"echo $((6*7)) plums; sleep 600"}
expect to the background, as job 1
say It runs on.
expect job 1 stopped by the user
say Noted.`)
	u.start("--mode", "full", "--level", "L1", "wait for it")
	u.sees("42 plums")
	u.Type(ctrl('b'))
	u.sees("It runs on.", "1 job")
	u.Type("/jobs" + enter)
	u.sees("Jobs (", "running for")
	u.Type("/jobs stop 2" + enter)
	u.sees("names no job")
	u.Type("/jobs stop 1" + enter)
	u.sees("job 1 stopped by the user", "| 42 plums")
	u.Type("and now?" + enter)
	u.sees("Noted.")
}
