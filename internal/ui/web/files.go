package web

import (
	"fmt"
	"mime"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/mentask-go/mentask/internal/ui/hub"
)

// fileBytes marks a route whose response is a file.
type fileBytes []byte

// download sends a file that a plugin attached. Whatever it holds, a browser
// saves it and never runs it as a page of this origin.
func (s *Server) download(w http.ResponseWriter, r request) error {
	c, err := s.hub.Conversation(r.Context(), r.who, r.PathValue("id"))
	if err != nil {
		return err
	}
	missing := fmt.Errorf("%w: the conversation has no such file", hub.ErrNotFound)
	dir, id := s.hub.Workspace().Dirs().Attachments(c.ID()), r.PathValue("file")
	if ids, _ := os.ReadDir(dir); !slices.ContainsFunc(ids, func(e os.DirEntry) bool { return e.Name() == id }) {
		return missing
	}
	names, _ := os.ReadDir(filepath.Join(dir, id)) // what cannot be listed is missing
	if len(names) != 1 {
		return missing
	}
	file, err := os.Open(filepath.Join(dir, id, names[0].Name()))
	if err != nil {
		return err
	}
	defer file.Close()
	header := w.Header()
	header.Set("Content-Type", "application/octet-stream")
	header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": names[0].Name()}))
	header.Set("Content-Security-Policy", "sandbox; default-src 'none'")
	http.ServeContent(w, r.Request, "", time.Time{}, file)
	return nil
}
