// Computes with named complex types of both sizes.
package complex_named

import (
	"context"
	"fmt"
	"math/cmplx"
)

type Input struct{ N int }

type Z complex64

func (z Z) Conj() Z                        { return Z(complex(real(z), -imag(z))) }
func sq[T ~complex64 | ~complex128](x T) T { return x*x + 1i }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	z := Z(complex(float32(in.N), 4))
	z++
	z /= 2i
	p(z, z.Conj(), sq(z), -z, z == 2-2i, cmplx.Abs(complex128(z)))
	p(fmt.Sprintf("%T %T %.1f %#v %8.2e", real(z), sq(1i), z, z, complex128(z)))
	p(map[Z]int{2 - 2i: 1}[z], any(z) == any(complex64(z)), 123i)
	return out, nil
}
