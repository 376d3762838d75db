package principals

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/trust"
)

func TestPairingTakesTheCodeOnce(t *testing.T) {
	r := Open(paths.Under(t.TempDir()))
	old, _ := r.NewPairingCode(7)
	code, err := r.NewPairingCode(7)
	if _, paired := r.ByTelegram(7); err != nil || paired {
		t.Fatalf("before pairing: %t, %v", paired, err)
	}
	ann := Principal{"ann", trust.Manual}
	if _, err := r.Pair(old, ann, false); err == nil {
		t.Error("a replaced code works")
	}
	if _, err := r.Pair(strings.ToLower(code), ann, false); err != nil {
		t.Fatal(err)
	}
	if _, err := r.Pair(code, Owner(), false); err == nil {
		t.Error("a code works twice")
	}
	if who, _ := r.ByTelegram(7); who != ann {
		t.Errorf("paired with %+v", who)
	}
	if err := r.Remove("ann"); err != nil {
		t.Fatal(err)
	}
	if _, err := r.Add(ann, true); err != nil {
		t.Fatal(err)
	}
	if _, paired := r.ByTelegram(7); paired {
		t.Error("a pairing outlasts its principal")
	}
}

func TestARemovedNameIsNotGivenToSomeoneElse(t *testing.T) {
	r, ann := Open(paths.Under(t.TempDir())), Principal{"ann", trust.Manual}
	for _, returning := range []bool{false, true} {
		_, err := r.Add(ann, returning)
		if err = errors.Join(err, r.Remove("ann")); err != nil {
			t.Fatal(err)
		}
		code, _ := r.NewPairingCode(7)
		_, addErr := r.Add(ann, false)
		_, pairErr := r.Pair(code, ann, false)
		for _, err := range []error{addErr, pairErr} {
			if err == nil || !strings.Contains(err.Error(), "--returning") {
				t.Errorf("got %v", err)
			}
		}
	}
}

func TestTheFirstFormatOpens(t *testing.T) {
	r := &Registry{path: "testdata/v1.json"}
	if who, _ := r.ByToken("mtk_fixture"); who != (Principal{"ann", trust.Auto}) {
		t.Errorf("the token stands for %+v", who)
	}
	if who, _ := r.ByTelegram(7); !who.IsOwner() {
		t.Errorf("the Telegram user is %+v", who)
	}
	if _, ok := r.ByCookie("expired"); ok {
		t.Error("an expired cookie works")
	}
	if _, ok := r.ByCookie("mtk_fixture"); ok {
		t.Error("a token works as a cookie")
	}
	if f, err := r.read(); err != nil || f.add(Principal{"bob", trust.Manual}, false) == nil {
		t.Errorf("the removed name is free: %v", err)
	}
}

func TestANewerFileIsLeftAlone(t *testing.T) {
	r := &Registry{path: t.TempDir() + "/principals.json"}
	if err := os.WriteFile(r.path, []byte(`{"version": 2}`), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := r.NewCookie(); err == nil || !strings.Contains(err.Error(), "newer") {
		t.Error(err)
	}
}
