package worker

import (
	"testing"

	"github.com/mentask-go/mentask/forge/internal/fault"
)

func TestARuntimeThatCrashesForWantOfMemoryHitTheLimit(t *testing.T) {
	for _, c := range []struct {
		report string
		want   fault.Stage
	}{
		{"SIGSEGV: segmentation violation\nPC=0x43233d m=3 sigcode=1 addr=0x0\n\ngoroutine 0 gp=0x12e2 m=3 [idle]:\nruntime.(*spanQueue).tryDrain(0x1)\n", fault.Limit},
		{"panic: runtime error: invalid memory address\n[signal SIGSEGV: segmentation violation code=0x1 addr=0x0 pc=0x1]\n\ngoroutine 7 [running]:\n", fault.Run},
	} {
		if printed, err := explainExit("exit code 2", "so far\n"+c.report, "tool.go", 1<<30); printed != "so far\n" || fault.StageOf(err) != c.want {
			t.Errorf("%q gives %q and %v", c.report, printed, err)
		}
	}
}

func TestAThreadThatCannotStartIsTheMemoryLimit(t *testing.T) {
	const report = "runtime/cgo: pthread_create failed: Resource temporarily unavailable\nSIGABRT: abort\n"
	printed, err := explainExit("exit code 2", "so far\n"+report, "tool.go", 1<<30)
	if printed != "so far\n" || fault.StageOf(err) != fault.Limit {
		t.Errorf("printed %q, then %v", printed, err)
	}
}
