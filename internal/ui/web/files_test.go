package web_test

import (
	"io"
	"net/http"
	"testing"

	"github.com/mentask-go/mentask/trust"
)

const reporter = `// Hands over a page.
package report

import (
	"context"

	"mentask/host"
)

type Input struct{}

func Run(ctx context.Context, in Input) (string, error) {
	return "made", host.Attach(ctx, "résumé \"1\".html", []byte("<script>alert(1)</script>"))
}
`

func TestAnAttachedFileIsADownloadForItsConversationAlone(t *testing.T) {
	s := newSite(t, "call report {}\nsay Done.")
	s.write(".mentask/plugins/report/tool.go", reporter)
	s.must(trust.NewStore(s.dirs.TrustFile(), s.dirs.Workspace, false).Trust())
	owner, ann := s.owner(), s.guest("ann", trust.Auto)
	session := ann.newSession("")
	events := ann.follow(session, 0)
	ann.prompt(session, "make the report")
	file := "/files/" + events.until("file").ID
	events.until("done")

	res := ann.send(http.MethodGet, "/api/v1"+session+file, "")
	defer res.Body.Close()
	if body, _ := io.ReadAll(res.Body); string(body) != "<script>alert(1)</script>" {
		t.Errorf("status %d: %s", res.StatusCode, body)
	}
	for name, want := range map[string]string{
		"Content-Type": "application/octet-stream", "X-Content-Type-Options": "nosniff", "Content-Security-Policy": "sandbox; default-src 'none'",
		"Content-Disposition": "attachment; filename*=utf-8''r%C3%A9sum%C3%A9%20%221%22.html",
	} {
		if got := res.Header.Get(name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	owner.expect(404, "GET "+session+file, "")
	ann.expect(404, "GET "+ann.newSession("")+file, "")
	ann.expect(404, "GET "+session+"/files/..%2F..", "")
}

func TestPageLinksAnAttachedFile(t *testing.T) {
	needBrowser(t)
	s := newSite(t, "call report {}\nsay Done.")
	s.write(".mentask/plugins/report/tool.go", reporter)
	s.must(trust.NewStore(s.dirs.TrustFile(), s.dirs.Workspace, false).Trust())
	p := openTab(s)
	p.say("make the report")
	p.see(`a[download][href*="/files/"]:not([href*=undefined])`, `résumé "1".html`)
	p.see(".markdown", "Done.")
}
