// Encodes form fields as multipart and reads them back through a pipe.
package multipart_form

import (
	"context"
	"io"
	"mime/multipart"
	"net/url"
)

// Input is the tool's arguments.
type Input struct {
	// names and values
	Fields [][2]string `json:"fields"`
}

type tally int

func (t *tally) Write(p []byte) (int, error) { *t += tally(len(p)); return len(p), nil }

const boundary = "sep123"

func Run(ctx context.Context, in Input) (map[string]any, error) {
	pr, pw := io.Pipe()
	defer pr.Close()

	var size tally
	go func() {
		mw := multipart.NewWriter(io.MultiWriter(&size, pw))
		mw.SetBoundary(boundary)
		for _, f := range in.Fields {
			mw.WriteField(f[0], f[1])
		}
		pw.CloseWithError(mw.Close())
	}()
	form := url.Values{}
	mr := multipart.NewReader(pr, boundary)
	for {
		p, err := mr.NextPart()
		if err == io.EOF {
			break
		} else if err != nil {
			return nil, err
		}
		body, _ := io.ReadAll(p)
		form.Add(p.FormName(), string(body))
	}
	io.Copy(io.Discard, pr)
	return map[string]any{"form": form, "query": form.Encode(), "bytes": size}, nil
}
