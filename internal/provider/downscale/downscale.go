// Package downscale scales pictures down to what a service takes.
package downscale

import (
	"bytes"
	"errors"
	"hash/maphash"
	"image"
	_ "image/gif" // a format that tools return
	"image/jpeg"
	"image/png"
	"sync"

	"golang.org/x/image/draw"
	_ "golang.org/x/image/webp" // a format that tools return

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/llm"
)

// ErrTooLarge is returned for a picture that cannot be made to fit.
var ErrTooLarge = errors.New("it is too large, and could not be scaled down")

// Scaler caches what it has scaled, since every request repeats its pictures. The zero
// value is ready.
type Scaler struct {
	mu     sync.Mutex
	seed   maphash.Seed
	scaled map[cacheKey]result
	size   int
}

type cacheKey struct {
	hash     uint64
	maxBytes int
}

type result struct {
	img llm.Image
	err error
}

// Fit returns img with at most maxBytes, and no side above [limits.PictureSide].
// One that fits is returned as it is. The result depends on the arguments alone,
// so a request's prefix stays the same.
func (s *Scaler) Fit(img llm.Image, maxBytes int) (llm.Image, error) {
	size, _, _ := image.DecodeConfig(bytes.NewReader(img.Data)) // a picture that cannot be decoded has size 0, and is left to the service
	switch {
	case len(img.Data) <= maxBytes && max(size.Width, size.Height) <= limits.PictureSide:
		return img, nil
	case size.Width > limits.PicturePixels/max(size.Height, 1):
		return llm.Image{}, ErrTooLarge
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.scaled == nil || s.size > limits.ScaledPictureBytes {
		s.seed, s.scaled, s.size = maphash.MakeSeed(), map[cacheKey]result{}, 0
	}
	key := cacheKey{maphash.Bytes(s.seed, img.Data), maxBytes}
	o, done := s.scaled[key]
	if !done {
		o.img, o.err = shrink(img.Data, maxBytes)
		s.scaled[key], s.size = o, s.size+len(o.img.Data)
	}
	return o.img, o.err
}

// shrink first tries PNG, unless the picture was a JPEG, because that keeps text sharp.
// It then tries JPEG, and only then fewer pixels.
func shrink(data []byte, maxBytes int) (llm.Image, error) {
	const quality, smallestSide = 85, 64
	src, format, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return llm.Image{}, ErrTooLarge
	}
	var out bytes.Buffer
	scaled := resize(src, limits.PictureSide)
	if format != "jpeg" && png.Encode(&out, scaled) == nil && out.Len() <= maxBytes {
		return llm.Image{MediaType: "image/png", Data: out.Bytes()}, nil
	}
	for {
		out = bytes.Buffer{}
		if jpeg.Encode(&out, scaled, &jpeg.Options{Quality: quality}) == nil && out.Len() <= maxBytes {
			return llm.Image{MediaType: "image/jpeg", Data: out.Bytes()}, nil
		}
		side := max(scaled.Bounds().Dx(), scaled.Bounds().Dy()) * 2 / 3
		if side < smallestSide {
			return llm.Image{}, ErrTooLarge
		}
		scaled = resize(scaled, side)
	}
}

// resize draws src on white, with no side above side. It halves at most at each
// step: the fast scaler reads four pixels for one, and would skip thin lines.
func resize(src image.Image, side int) image.Image {
	size := src.Bounds().Size()
	longest := max(size.X, size.Y, 1)
	for next := longest; ; {
		next = min(next, max(side, next/2))
		dst := image.NewRGBA(image.Rect(0, 0, max(size.X*next/longest, 1), max(size.Y*next/longest, 1)))
		draw.Draw(dst, dst.Bounds(), image.White, image.Point{}, draw.Src)
		draw.ApproxBiLinear.Scale(dst, dst.Bounds(), src, src.Bounds(), draw.Over, nil)
		if next <= side {
			return dst
		}
		src = dst
	}
}
