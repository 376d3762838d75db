package fixture

import (
	"math"
	"math/cmplx"
	"time"
)

type celsius float32
type flag bool
type vec struct {
	name string
	xy   [2]float64
}

func negative(f float64) bool { return math.Signbit(f) }
func (v vec) negative() bool  { return math.Signbit(v.xy[1]) }
func id[T any](v T) T         { return v }

func caseNegativeZero() {
	z := math.Copysign(0, -1)
	v := vec{xy: [2]float64{0, z}}
	bound := v.negative
	say(negative(z), v.negative(), bound(), id(float32(z)), id(complex(0, z)), id(id[float64])(z), -id(0.0))
	say(min(z, 0), max(z, 0), min(1, math.NaN()), max(float32(z), -1), min("b", id("a")), max(id(3), 9, 4))
}

func caseIntegers() {
	i8, u8, i64, u64 := id[int8](-128), id[uint8](200), id[int64](math.MinInt64), id[uint64](math.MaxUint64)
	say(-i8, i8/-1, i8%-1, i8-1, i8*3, ^i8, i8>>9, i8<<1, u8+100, -u8, ^u8, u8<<1>>1, u8&^15, (u8+100)/2)
	say(i64/-1, i64-1, u64+2, u64/3, u64>>63, u64 > 1, u64%10, float64(u64), float32(u64), int8(u8), uint32(i8), uint64(i8))
	n := id(uint(65))
	var wide uint64 = 1 << (n - 2)
	say(1<<n, wide, int32(1)<<n, -1>>n, uint8(1)<<id(7), 1<<u8, -7/id(2), -7%id(2), uintptr(u8)*2)
	say(float32(id[int64](1<<53+1<<29+1)), int(id(-2.9)), uint8(id(200.7)), int64(id[float32](1e10)), uint64(id(1e19)))
	const big = 1 << 100
	say(big>>98, float64(big), 'a'*1.0, 7/2, 7/2.0, math.Pi, float32(math.Pi), math.MaxFloat64, math.SmallestNonzeroFloat64)
	say(time.Duration(n)*time.Second, time.Month(n%12), 3*time.Millisecond/2)
}

func caseFloats() {
	c, nan := id[celsius](0.1), math.NaN()
	say(c+0.2, c*c, float64(c), c/3 == 0.1/3, nan == nan, nan != nan, nan < 1, !(nan >= 1), [1]float64{nan} == [1]float64{nan})
	z := id(complex(1, 2))
	say(z*z, z/(z+1i), -z, real(z), imag(complex64(z)), complex(c, 1), z == 1+2i, cmplx.Abs(z), complex64(z)*2)
	m := map[float64]int{nan: 1, 0: 2}
	m[nan]++
	m[math.Copysign(0, -1)]++
	say(len(m), m[0])
}

func caseStrings() {
	type text string
	type bytes []byte
	s := id[text]("hé")
	say(s+"x", s < "i", bytes(s), []rune(s), text(bytes{104}), string([]rune{-1, 233}), string(id[rune](0x110000)), string(id[byte](200)), s[1], "abc"[id(1)])
	b := append([]byte(nil), s...)
	say(copy(b, "zz"), b, append(b[:0:0], "é"...), []byte(id("")) == nil, []byte("a\xff\x00"))
	say(flag(s == "hé") == true, !flag(len(s) > 9), id(true) != id(false))
}

func caseConversions() {
	type a struct {
		X int `json:"x"`
		p *int
	}
	type b struct {
		X int
		p *int
	}
	v := a{X: 1}
	w, p := b(v), (*b)(&v)
	v.X++
	p.X += 10
	type c a
	same := c(v)
	v.X++
	say(v, w, same, b(v) == *p, struct {
		X int
		p *int
	}(w) == w)
	s := []int{1, 2, 3}
	arr, ptr := [2]int(s), (*[2]int)(s)
	s[0] = 9
	say(arr, *ptr, (*[0]int)(s[:0]) != nil, (*[0]int)([]int(nil)) == nil)
	type stamp time.Time
	say(time.Time(stamp(time.Unix(0, 0).UTC())))
}
