package provider

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/llm"
)

// noise is a PNG of about width × height bytes.
func noise(width, height int) llm.Image {
	img := image.NewGray(image.Rect(0, 0, width, height))
	_, _ = rand.NewChaCha8([32]byte{}).Read(img.Pix)
	var out bytes.Buffer
	_ = (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&out, img)
	return llm.Image{MediaType: "image/png", Data: out.Bytes()}
}

func sentPicture(t *testing.T, f *fake) (size image.Config, data []byte) {
	t.Helper()
	source := f.last().at("messages", 0, "content", 1, "source")
	data, _ = base64.StdEncoding.DecodeString(source.str("data"))
	size, format, err := image.DecodeConfig(bytes.NewReader(data))
	same(t, "err", err, nil)
	same(t, "media type", source.str("media_type"), "image/"+format)
	return size, data
}

func TestPicturesAreScaled(t *testing.T) {
	f := protocolOf("anthropic").serve(t, slices.Repeat([]script{{text: "Hay."}}, 3)...)
	c := converse(t, f.open())
	wide := noise(9000, 90)
	c.req.Messages[0].Images = []llm.Image{wide}
	c.step()
	size, first := sentPicture(t, f)
	same(t, "size", image.Pt(size.Width, size.Height), image.Pt(2000, 20))
	same(t, "the caller's picture", &c.req.Messages[0].Images[0].Data[0], &wide.Data[0])

	c.p = f.open()
	c.step()
	_, resumed := sentPicture(t, f)
	same(t, "the same bytes after a resume", bytes.Equal(first, resumed), true)

	c.req.Messages[0].Images[0].Data = wide.Data[:100]
	c.step()
	holds(t, f.last(), "could not be scaled", "!base64")
}

func TestRequestTooLargeForItsPictures(t *testing.T) {
	tooLarge := answers(413, "<h1>413 Request Entity Too Large</h1>")
	f := protocolOf("anthropic").serve(t, tooLarge, tooLarge, script{text: "Hay."}, tooLarge)
	c := converse(t, f.open())
	picture := noise(300, 300)
	c.req.Messages[0].Images = []llm.Image{picture, picture}
	for range 2 { // the second time, the service is not asked
		got := *c.fail()
		got.Message = ""
		same(t, "class", got, llm.Error{TooLarge: true})
		same(t, "requests", len(f.requests), 1)
	}
	same(t, "window", c.p.Model().Window, 1_000_000)

	c.req.Messages[0].Images = []llm.Image{picture}
	c.step()
	_, data := sentPicture(t, f)
	same(t, "a lone picture is made smaller", len(data) <= len(picture.Data)*2/3, true)

	c.req.Messages[0].Text = strings.Repeat("hay ", 200_000)
	same(t, "when text is most of it: Overflow", c.fail().Overflow, true)
}

func TestTooManyPictures(t *testing.T) {
	f := protocolOf("compat").serve(t, answers(400, says("At most 2 image(s) may be provided in one request.")))
	c := converse(t, f.open())
	c.req.Messages[0].Images = slices.Repeat([]llm.Image{noise(2, 2)}, 3)
	for range 2 { // the second time, the service is not asked
		same(t, "TooLarge", c.fail().TooLarge, true)
	}
}
