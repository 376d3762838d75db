package web

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html"
	"net/http"
	"path"
	"strings"

	"github.com/mentask-go/mentask/internal/ui/hub"
)

var (
	//go:embed page
	pageFiles embed.FS
	//go:embed refusal.html
	refusalPage string
)

func servePage(w http.ResponseWriter, r request) error {
	name := cmp.Or(r.PathValue("file"), "index.html")
	data, err := pageFiles.ReadFile("page/" + name)
	if err != nil {
		return fmt.Errorf("%w: the page has no file %q", hub.ErrNotFound, name)
	}
	// The system's MIME table may give scripts a type that browsers refuse to run.
	types := map[string]string{".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
	w.Header().Set("Content-Type", types[path.Ext(name)]+"; charset=utf-8")
	_, _ = w.Write(data) // it fails only when the client has gone
	return nil
}

// writeRefusal tells a browser why it gets no page. The style is inline, since a browser
// that is not signed in cannot fetch a style sheet.
func writeRefusal(w http.ResponseWriter, status int, text string) {
	title := http.StatusText(status)
	if status == http.StatusUnauthorized {
		title = "Not signed in"
		text = strings.Replace(text, errSignIn.Error(), "open the link that “mentask serve” printed, or scan its QR code. A link works once; a browser that is signed in makes another with “Add a device”", 1)
	}
	_, style, _ := strings.Cut(refusalPage, "<style>")
	style, _, _ = strings.Cut(style, "</style>")
	sum := sha256.Sum256([]byte(style))
	w.Header().Set("Content-Security-Policy", fmt.Sprintf("default-src 'none'; style-src 'sha256-%s'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'", base64.StdEncoding.EncodeToString(sum[:])))
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = strings.NewReplacer("{title}", title, "{text}", html.EscapeString(text)+".").WriteString(w, refusalPage) // it fails only when the client has gone
}
