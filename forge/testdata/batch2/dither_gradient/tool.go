// Dithers a generated gradient to ASCII.
package dither_gradient

import (
	"context"
	"image"
	"image/color"
)

// Input is the tool's arguments.
type Input struct {
	// width in pixels
	W int `json:"w"`
	// height in pixels
	H int `json:"h"`
}

type gradient struct{ image.Rectangle }

func (g gradient) At(x, y int) color.Color {
	return color.RGBA{R: uint8(255 * x / g.Dx()), G: uint8(255 * y / g.Dy()), B: 128, A: 0xff}
}

func render(img image.Image) (rows []string) {
	b := img.Bounds()
	carry := map[image.Point]int{}
	for y := b.Min.Y; y < b.Max.Y; y++ {
		var row []rune
		for x := b.Min.X; x < b.Max.X; x++ {
			p := image.Pt(x, y)
			v := int(color.GrayModel.Convert(img.At(x, y)).(color.Gray).Y) + carry[p]
			level := min(max(v/64, 0), 3)
			row = append(row, []rune(" ░▒▓")[level])
			for d, w := range map[image.Point]int{{1, 0}: 7, {-1, 1}: 3, {0, 1}: 5, {1, 1}: 1} {
				carry[p.Add(d)] += (v - level*85) * w / 16
			}
		}
		rows = append(rows, string(row))
	}
	return rows
}

func Run(ctx context.Context, in Input) ([]string, error) {
	return render(gradient{image.Rect(0, 0, in.W, in.H)}), nil
}
