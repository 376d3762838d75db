package files

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

// changeInput is the input of a tool that changes one file.
type changeInput interface {
	path() string
	encoding() string
	// rewrite sets c.text and c.summary from the file as c has it.
	rewrite(f *Files, session string, c *change) error
}

// change takes a file from one content to another.
type change struct {
	*target
	// The file as it is.
	info    fs.FileInfo // nil for a new file
	missing error       // why info is nil
	before  []byte
	doc     document

	// The file as it will be, as text and as bytes, and what the model is told.
	text    string
	summary string
	after   []byte
}

func changeTool[In changeInput](f *Files, name, description string) tools.Tool {
	return tools.New(name, description,
		func(_ context.Context, call *tools.Call, in In) (trust.Access, error) {
			return f.changeAccess(call, in)
		},
		func(ctx context.Context, call *tools.Call, in In) (tools.Result, error) {
			c, err := f.commit(ctx, call, in)
			if err != nil {
				return tools.Result{}, err
			}
			res := tools.Result{Content: c.note + c.summary + f.maskWarning(c), Diff: c.diff()}
			if f.opts.AfterEdit != nil && c.differs() {
				res.Content = strings.TrimSpace(res.Content + "\n" + f.opts.AfterEdit(ctx, call.Session, c.abs, c.before))
			}
			return res, nil
		})
}

// changeAccess returns the write with its diff. A change that would fail is stated
// as a read only.
func (f *Files) changeAccess(call *tools.Call, in changeInput) (trust.Access, error) {
	if path := in.path(); path == "" || strings.HasSuffix(path, "/") {
		return trust.Access{}, errors.New("path must name a file; its folders are made as needed")
	}
	access, err := f.accessToRead(in.path())
	if err != nil {
		return access, err
	}
	if c := f.preview(call.Session, access.Reads[0], in); c != nil {
		access.Writes, access.Diff = access.Reads, c.diff()
		if c.info == nil {
			access.Reads = nil
		} else if c.info.Mode()&0o200 == 0 {
			access.Risky = "changes the read-only file " + c.name
		}
	}
	return access, nil
}

// preview returns the change that a call would make, or nil if it would fail.
func (f *Files) preview(session, path string, in changeInput) *change {
	t, err := f.target(path)
	if err != nil {
		return nil
	}
	defer t.close()
	c, _ := f.plan(session, t, in) // the run reports it, once the gate has allowed the read
	return c
}

func (f *Files) plan(session string, t *target, in changeInput) (*change, error) {
	c := &change{target: t}
	if err := c.load(in.encoding()); err != nil {
		return nil, err
	}
	if err := f.rewrite(session, in, c); err != nil {
		return nil, err
	}
	var err error
	if c.after, err = c.doc.codec.Encode([]byte(c.text)); err != nil {
		return nil, fmt.Errorf("%s was not changed: %w", t.name, err)
	}
	return c, nil
}

func (c *change) load(encoding string) error {
	file, info, err := c.open()
	if missing, ok := errors.AsType[*missingError](err); ok && !missing.ambiguous {
		c.missing = err
		c.doc, err = decodeDocument(nil, encoding)
		return err
	}
	if err != nil {
		return err
	}
	defer file.Close()
	if info.IsDir() {
		return fmt.Errorf("%s is a folder", c.name)
	}
	data, whole, err := load(file, info.Size())
	if err != nil {
		return c.explain(err)
	}
	if !whole {
		return fmt.Errorf("%s has %s, and files over %d MiB are not edited; use a command", c.name, sizeText(info.Size()), limits.EditBytes>>20)
	}
	c.info, c.before = info, data
	switch c.doc, err = decodeDocument(data, encoding); {
	case err != nil:
		return err
	case c.doc.binary:
		return fmt.Errorf("%s is a binary file; change it with a command, or give encoding if it is UTF-16", c.name)
	case c.doc.codec.Converts() && !c.doc.roundTrips(data):
		return fmt.Errorf("%s is not valid %s throughout, and saving it so would change other bytes; check the encoding, or convert it first (iconv)", c.name, c.doc.codec)
	}
	return nil
}

func (c *change) differs() bool { return c.info == nil || !bytes.Equal(c.before, c.after) }

func (c *change) diff() string {
	name := strings.TrimPrefix(c.name, "/")
	from := "a/" + name
	if c.info == nil {
		from = "/dev/null"
	}
	return strings.ToValidUTF8(udiff.Unified(from, "b/"+name, withLF(c.doc.text), withLF(c.text)), "\uFFFD")
}

// commit plans the change again, since the file may have changed while the
// user was being asked, and makes it. It starts over if someone saves the file meanwhile.
func (f *Files) commit(ctx context.Context, call *tools.Call, in changeInput) (*change, error) {
	f.writing.Lock()
	defer f.writing.Unlock()
	t, err := f.allowedTarget(call, in.path())
	if err != nil {
		return nil, err
	}
	defer t.close()
	defer lockFolder(ctx, filepath.Dir(t.abs))()
	for attempt := 1; ; attempt++ {
		c, err := f.attempt(call, t, in)
		if !errors.Is(err, errContended) || attempt == limits.EditAttempts {
			return c, err
		}
		time.Sleep(limits.EditRetryDelay)
	}
}

func (f *Files) attempt(call *tools.Call, t *target, in changeInput) (*change, error) {
	c, err := f.plan(call.Session, t, in)
	if err != nil {
		return nil, err
	}
	if len(call.Access.Writes) == 0 || c.info != nil && len(call.Access.Reads) == 0 {
		return nil, fmt.Errorf("%s changed while the call was being checked; nothing was written. Try again", t.name)
	}
	if c.differs() {
		if err := c.write(); err != nil {
			return nil, fmt.Errorf("nothing was written: %w", t.explain(err))
		}
	}
	f.seen.recordWrite(call.Session, t.abs, c.before, c.after, c.text)
	return c, nil
}
