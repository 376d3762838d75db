package provider

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/provider/wire"
	"github.com/mentask-go/mentask/llm"
)

// pictureLimits are a service's limits on the bytes of each picture, on their total
// bytes and on their count. Bytes are counted before base64. Zero means the default.
type pictureLimits struct {
	each, total, count int
}

func (l pictureLimits) orDefault() pictureLimits {
	return pictureLimits{cmp.Or(l.each, limits.PictureBytes), cmp.Or(l.total, limits.RequestPictureBytes), cmp.Or(l.count, limits.RequestPictures)}
}

// fitPictures scales the pictures of msgs down. One that the model cannot see,
// or that cannot be scaled, is replaced by a note.
func (c *client) fitPictures(msgs []llm.Message, noImages bool, maxBytes int) []llm.Message {
	if count, _ := countPictures(msgs); count == 0 {
		return msgs
	}
	msgs = slices.Clone(msgs)
	for i, m := range msgs {
		var why string
		msgs[i].Images = nil
		for _, img := range m.Images {
			if noImages {
				why = "this model cannot see images"
			} else if fitted, err := c.scaler.Fit(img, maxBytes); err != nil {
				why = err.Error()
			} else {
				msgs[i].Images = append(msgs[i].Images, fitted)
			}
		}
		if why != "" {
			msgs[i].Note = strings.TrimSpace(m.Note + "\n[An image was left out: " + why + ".]")
		}
	}
	return msgs
}

func countPictures(msgs []llm.Message) (count, size int) {
	for _, m := range msgs {
		for _, img := range m.Images {
			count, size = count+1, size+len(img.Data)
		}
	}
	return count, size
}

// check fails for a request that the service would refuse, and so saves sending it.
func (l pictureLimits) check(req llm.Request) error {
	count, size := countPictures(req.Messages)
	if count <= l.count && size <= l.total {
		return nil
	}
	f := wire.Permanent("%d pictures of %.1f MB in all are more than the service takes", count, float64(size)/1e6)
	f.Class.TooLarge = true
	return f
}

// after returns the lower limits that follow from a refusal of req as too large. ok is
// false if the pictures are too small a part of req to be the cause.
func (l pictureLimits) after(f *wire.Failure, req llm.Request) (_ pictureLimits, ok bool) {
	count, size := countPictures(req.Messages)
	switch {
	case count > 1 && f.TooManyPictures():
		l.count = min(l.count, count-1)
	case size > estimateTokens(req): // over a fifth of the request, at four bytes a token
		l.total = min(l.total, size*2/3)
		l.each = min(l.each, l.total)
	default:
		return l, false
	}
	return l, true
}
