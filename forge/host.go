package forge

import (
	"context"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/forge/internal/engine"
	"github.com/mentask-go/mentask/forge/internal/plugindir"
	"github.com/mentask-go/mentask/internal/sys/picture"
	"github.com/mentask-go/mentask/internal/sys/textfile"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/tools"
)

func (f *Forge) storeFile(s *pluginState) string {
	return f.opts.Dirs.PluginStoreFile(s.dir.Root(), s.Name)
}

// moveStore moves this workspace's store of s, for a plugin that moves to another
// folder.
func (f *Forge) moveStore(s *pluginState, to *plugindir.Dir) error {
	from, path := f.storeFile(s), f.opts.Dirs.PluginStoreFile(to.Root(), s.Name)
	if !textfile.StampOf(from).Exists() {
		return nil
	}
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.Rename(from, path))
}

// newHost serves the functions of package host for one call in session. callID is
// empty in a hook or a seam.
func (f *Forge) newHost(storeFile, session, callID string, attached *attachments) engine.Host {
	h := engine.Host{StoreFile: storeFile}
	if f.opts.Ask != nil {
		h.Ask = func(ctx context.Context, prompt string) (string, error) {
			return f.opts.Ask(ctx, session, callID, prompt)
		}
	}
	h.Attach = func(name string, data []byte) error {
		if f.opts.Attach == nil {
			return errors.New("host.Attach: this program takes no files")
		}
		file, isPicture := describeFile(name, data)
		if err := f.opts.Attach(session, file, data); err != nil {
			return fmt.Errorf("host.Attach: %w", err)
		}
		attached.add(file, data, isPicture)
		return nil
	}
	return h
}

// describeFile recognises a picture by its content, not its name, since providers
// reject a request with a picture that is not one.
func describeFile(name string, data []byte) (file event.Event, isPicture bool) {
	kind := http.DetectContentType(data)
	isPicture = picture.Supported(kind)
	if byName := mime.TypeByExtension(filepath.Ext(name)); !isPicture && byName != "" {
		kind = byName
	}
	kind, _, _ = strings.Cut(kind, ";")
	return event.Event{Type: event.File, Name: name, MediaType: kind, Size: int64(len(data))}, isPicture
}

// attachments collects what the model is told about the files that one call attached.
type attachments struct {
	mu       sync.Mutex
	names    []string
	pictures []llm.Image
}

func (a *attachments) add(file event.Event, data []byte, isPicture bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.names = append(a.names, file.Name)
	if isPicture {
		a.pictures = append(a.pictures, llm.Image{MediaType: file.MediaType, Data: data})
	}
}

// addTo adds the attachments to the result of a call that has ended. It leaves the
// content alone, since programs parse it.
func (a *attachments) addTo(res tools.Result, forModel bool) tools.Result {
	if res.Images = a.pictures; forModel && len(a.names) > 0 {
		res.Note = strings.TrimSpace("The user was given: " + strings.Join(a.names, ", ") + "\n" + res.Note)
	}
	return res
}
