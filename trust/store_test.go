package trust

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

func (f *fixture) storeFor(dir string) *Store {
	return NewStore(f.dirs.TrustFile(), f.path(dir), false)
}

func TestTrustCoversFoldersBelowButNotOtherRepositories(t *testing.T) {
	f := newFixture(t, Manual)
	f.write(".git/HEAD", "clone/.git/HEAD", "clone/src/x", "submodule/.git", "../work2/x")
	f.must(os.Symlink("work", f.path("../alias")))
	f.must(os.Symlink("../work2", f.path("link")))
	f.must(f.storeFor("../alias").Trust())
	for dir, want := range map[string]bool{
		".": true, "pkg": true, "../alias/pkg": true,
		"..": false, "../work2": false, "link": false, "clone": false, "clone/src": false, "submodule": false,
	} {
		if got := f.storeFor(dir).Trusted(); got != want {
			t.Errorf("%s: trusted = %v", dir, got)
		}
	}
	f.must(f.storeFor("pkg").Revoke())
	if f.storeFor("pkg").Trusted() || !f.store.Trusted() {
		t.Error("revoking a folder below should hold for it alone")
	}
	if list, err := f.store.Folders(); err != nil || !slices.Equal(list, []string{f.dirs.Workspace}) {
		t.Errorf("Folders() = %q, %v", list, err)
	}
}

func TestApprovalIsOfContentAndStaysWithOneWorkspace(t *testing.T) {
	f := newFixture(t, Manual)
	one, two := Item{Kind: "hook", Name: "h", Content: "one"}, Item{Kind: "hook", Name: "h", Content: "two"}
	other := Item{Kind: "plugin", Name: "h", Content: "one"}
	f.must(f.store.Trust(one))
	if !f.store.Approved(one) || !f.store.Approved(Item{Kind: "hook", Name: "h", Hash: one.hash()}) {
		t.Error("the approved item is not approved")
	}
	if f.store.Approved(two) || f.store.Approved(other) || f.storeFor("pkg").Approved(one) {
		t.Error("an approval reached other content, another kind or another workspace")
	}
	if old, ok := f.store.Previous(two); old != "one" || !ok {
		t.Errorf("Previous = %q, %v", old, ok)
	}
	f.must(f.store.Approve(two))
	if f.store.Approved(one) {
		t.Error("replaced content is still approved")
	}

	f.must(f.storeFor(".").Revoke())
	f.must(f.store.Trust())
	if copies, _ := os.ReadDir(filepath.Join(f.dirs.Data, "approved")); f.store.Approved(two) || len(copies) > 0 {
		t.Errorf("an approval or its copy (%d) outlived the revocation", len(copies))
	}
}

func TestAssumedTrustApprovesNothingAndIsNotSaved(t *testing.T) {
	f := newFixture(t, Manual)
	item := Item{Kind: "plugin", Name: "p", Content: "x"}
	assumed := NewStore(f.dirs.TrustFile(), f.dirs.Workspace, true)
	if !assumed.Trusted() || assumed.Approved(item) {
		t.Error("want a trusted folder with nothing approved")
	}
	f.must(assumed.Approve(item))
	if !assumed.Approved(item) || f.store.Trusted() || f.store.Approved(item) {
		t.Error("the assumption outlived its store")
	}
}

func TestDamagedFileTrustsNothingAndIsKept(t *testing.T) {
	for damage, want := range map[string]string{`{"folders": {`: "trust.json:1:", `{"version": 2}`: "newer"} {
		f := newFixture(t, Manual)
		f.must(f.store.Trust())
		f.must(os.WriteFile(f.dirs.TrustFile(), []byte(damage), 0o600))
		err := f.store.Trust()
		if data, _ := os.ReadFile(f.dirs.TrustFile()); f.store.Trusted() || err == nil || !strings.Contains(err.Error(), want) || string(data) != damage {
			t.Errorf("%s: err = %v, file = %s", damage, err, data)
		}
	}
}

func TestConcurrentApprovalsAreAllKept(t *testing.T) {
	f := newFixture(t, Manual)
	item := func(i int) Item { return Item{Kind: "plugin", Name: fmt.Sprint(i), Content: fmt.Sprint(i)} }
	var wg sync.WaitGroup
	for i := range 8 {
		wg.Go(func() {
			if err := f.storeFor(".").Trust(item(i)); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	for i := range 8 {
		if !f.store.Approved(item(i)) {
			t.Errorf("approval %d was lost", i)
		}
	}
}
