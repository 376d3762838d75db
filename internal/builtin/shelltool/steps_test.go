package shelltool

import "testing"

func TestAFailedStepIsToldFromAQuotedError(t *testing.T) {
	const log = "Traceback (most recent call last):\nbash: line 1: foo: command not found\nsort: y: No such file or directory\n"
	everywhere(t, func(f *fixture) {
		f.write("app.log", log)
		for line, fails := range map[string]bool{
			"cat app.log":                                               false,
			"sort app.log | uniq -c":                                    false,
			"grep absent app.log | wc -l":                               false,
			"echo slow >&2; cat app.log":                                false,
			"cat <<'EOF'\n" + log + "EOF":                               false,
			"ls >/dev/null 2>&1; cat *.log":                             false,
			"sort missing.log | uniq -c":                                true,
			"sort missing.log 2>&1 | uniq":                              true,
			"mentask-absent; echo done":                                 true,
			"head -1 app.log >&2; echo done":                            false, // as from a script that logs an error and goes on
			"grep -h . app.log 2>&1":                                    false,
			"yes | head -1; echo slow >&2":                              false,
			"ls absent.* 2>/dev/null | wc -l":                           false,
			"(echo no >&2; exit 2) || echo none":                        false,
			"set -eu; IFS=,; true | cat; false || true":                 false,
			"(echo fatal >&2; exit 128) | head -3":                      true,
			"(echo fatal; exit 128) 2>&1 | head -3":                     true,
			"sh -c 'echo error >&2; exit 1'; echo done":                 true,
			"echo $(cat absent)":                                        true,
			"echo $(cat absent | sort)":                                 true,
			"for f in absent app.log; do wc <$f | cat; done":            true,
			`echo "n: $(sh -c 'echo no >&2; exit 128' | wc -l)"`:        true,
			"(sh -c 'echo no >&2; exit 128' | wc -l); echo ok":          true,
			"sh -c 'echo no >&2; exit 128' && echo yes; echo ok":        true,
			"f() { sh -c 'echo no >&2; exit 2'; :; }; f":                true,
			"sh -c 'echo no >&2; exit 2'; if :; then :; fi":             true,
			"if sh -c 'echo no >&2; exit 2'; then :; fi":                false,
			"time grep absent app.log | wc -l":                          false,
			"diff app.log /dev/null | wc -l; echo finished >&2":         false,
			"sh -c 'echo FAILED >&2; exit 1' 2>&1 | tail -1":            true,
			"grep absent app.log 2>&1 | sed '$a errors'; echo 0 errors": false,
			"sh -c 'echo 1 failed; exit 1' | tail -3":                   true,
			"sh -c 'echo 1 failed; exit 1'; echo finished":              true,
			"sh -c 'echo 1 failed; exit 1' 2>&1 | grep passed":          true,
			"sh -c 'echo 1 failed, 2 passed; exit 1' | grep passed":     true,
			"sh -c 'echo line too long; exit 1' | wc -l":                false,
			"grep absent app.log | grep -c errors":                      false,
			"[ -f absent ] && cat absent; echo 0 errors":                false,
			"cat absent 2>/dev/null; echo 0 errors":                     false,
			"yes error | head -1":                                       false,
			"grep -c absent app.log":                                    false,
			"sort app.log | uniq | grep absent":                         false,
			"grep -c absent missing.log":                                true,
			"sort missing.log | grep -c absent":                         true,
			"grep -c absent < missing.log":                              true,
			"grep -iq absent app.log":                                   true,
			"test -f absent && grep -c . absent":                        true,
			"cat app.log; exit 3":                                       true,
		} {
			if res := f.run(line + CheckSteps); res.IsError != fails {
				f.Errorf("%s: IsError = %t for %q", line, res.IsError, res.Content)
			}
			if f.grant != inside || f.shell.CanRehearse() != nil {
				continue
			}
			if output, err := f.shell.Rehearse(f.ctx, line, 0); (err != nil) != fails {
				f.Errorf("%s: the rehearsal gave %v for %q", line, err, output)
			}
		}
		f.run("printf one; echo " + key + " >&2" + CheckSteps).ok("one\n").lacks(key)
		f.run("sort missing.log | uniq"+CheckSteps).failed("missing.log", "a step of the command failed")
		f.run("(exit 4) | (exit 5) || echo $? ${PIPESTATUS[@]} $LINENO" + CheckSteps).ok("5 4 5 1")
		f.run("trap 'echo oops' ERR; f() { false; true; }; f; (trap 'echo own' EXIT; false | true); echo $(echo end)" + CheckSteps).ok("own\nend").lacks("oops")
		f.run("sort missing.log | uniq").ok("missing.log")
		f.run("grep absent app.log" + CheckSteps).ok("nothing matches")
		f.run("grep -c absent app.log").failed("exit code 1")
	})
}
