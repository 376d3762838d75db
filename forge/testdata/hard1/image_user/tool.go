// Draws and encodes a user image with a user colour.
package image_user

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
)

type Input struct{ N int }

type Ink uint8

func (k Ink) RGBA() (r, g, b, a uint32) { return uint32(k) * 257, 0, 0, 0xffff }

type Ramp struct{ image.Rectangle }

func (Ramp) At(x, y int) color.Color        { return Ink(x*40 + y) }
func (Ramp) ColorModel() color.Model        { return color.RGBAModel }
func (Ramp) RGBA64At(x, y int) color.RGBA64 { return color.RGBA64{uint16(x*40+y) * 257, 0, 0, 0xffff} }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	src := Ramp{image.Rect(0, 0, in.N, 1)}
	dst := image.NewRGBA(src.Bounds())
	draw.Draw(dst, dst.Rect, src, image.Point{}, draw.Src)
	var b bytes.Buffer
	p(dst.Pix, png.Encode(&b, src), src)
	back, _ := png.Decode(&b)
	pal := color.Palette{Ink(0), Ink(90), color.White}
	p(back.At(2, 0), pal.Convert(Ink(70)) == Ink(90), fmt.Sprintf("%#v", pal[:2]))
	return out, nil
}
