package sandbox

import (
	"errors"
	"strings"
	"testing"
)

func TestDiscardThrowsWritesAway(t *testing.T) {
	withNamespaces(t, func(f *fixture) {
		f.put("sub/gone.txt", ".env", ".git/config", "../over, a:b/sub/laid.txt")
		p := Command(false)
		p.Discard, p.Over = true, f.root+"/over, a:b"
		out, code := f.sh(p, "echo ' and more' >>a.txt && cat a.txt sub/laid.txt && rm -r sub && mkdir sub && touch new .mcp.json && ! cat .env && ! touch .git/config")
		if code != 0 || !strings.HasPrefix(out, "original and more\noriginal") {
			f.Errorf("exit %d: %s", code, out)
		}
		f.intact("a.txt", "sub/gone.txt", "../over, a:b/sub/laid.txt")
		f.absent("new", ".mcp.json", "sub/laid.txt")
	})
}

func TestAViewOutlivesItsProcessAndHidesSecrets(t *testing.T) {
	withNamespaces(t, func(f *fixture) {
		f.put(".env")
		p := f.probe(Policy{Write: true, Discard: true})
		view, err := p.process.View(f.Workspace)
		f.must(err)
		defer view.Close()
		p.can("write new.txt")
		p.process.Kill()
		<-p.process.Gone()
		_, err = view.ReadFile("new.txt")
		f.must(err)
		if text, err := view.ReadFile(".env"); err == nil {
			f.Errorf("the view shows a secret: %q", text)
		}
		f.absent("new.txt")
	})
}

func TestDiscardIsRefusedWithoutNamespaces(t *testing.T) {
	f := newFixture(t, kernel{})
	if _, err := f.Start(Spec{Path: "/bin/true"}, Policy{Write: true, Discard: true}); !errors.Is(err, ErrCannotDiscard) {
		t.Errorf("got %v", err)
	}
}
