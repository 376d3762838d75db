package interpret

import (
	"fmt"
	"os"
	"reflect"
)

func numberHelper(name string) any {
	switch name {
	case "Min32":
		return func(a, b float32) float32 { return min(a, b) }
	case "Min64":
		return func(a, b float64) float64 { return min(a, b) }
	case "Max32":
		return func(a, b float32) float32 { return max(a, b) }
	case "Max64":
		return func(a, b float64) float64 { return max(a, b) }
	case "Real32":
		return func(c complex64) float32 { return real(c) }
	case "Real64":
		return func(c complex128) float64 { return real(c) }
	case "Imag32":
		return func(c complex64) float32 { return imag(c) }
	case "Imag64":
		return func(c complex128) float64 { return imag(c) }
	case "Complex32":
		return func(re, im float32) complex64 { return complex(re, im) }
	case "Complex64":
		return func(re, im float64) complex128 { return complex(re, im) }
	}
	return nil
}

// numberConversion returns the conversion between two integer types, or from one
// to float64, given their zero values. It returns nil for any other.
func numberConversion(from, to reflect.Value) func(src, dest reflect.Value) {
	switch {
	case from.CanInt() && to.CanInt():
		return func(src, dest reflect.Value) { dest.SetInt(src.Int()) }
	case from.CanInt() && to.CanUint():
		return func(src, dest reflect.Value) { dest.SetUint(uint64(src.Int())) }
	case from.CanUint() && to.CanInt():
		return func(src, dest reflect.Value) { dest.SetInt(int64(src.Uint())) }
	case from.CanUint() && to.CanUint():
		return func(src, dest reflect.Value) { dest.SetUint(src.Uint()) }
	case from.CanInt() && to.Kind() == reflect.Float64:
		return func(src, dest reflect.Value) { dest.SetFloat(float64(src.Int())) }
	}
	return nil
}

// converter returns the conversion of any real number to one of the given kind.
func converter(to reflect.Kind) any {
	return [...]any{
		reflect.Int: convert[int], reflect.Int8: convert[int8], reflect.Int16: convert[int16],
		reflect.Int32: convert[int32], reflect.Int64: convert[int64],
		reflect.Uint: convert[uint], reflect.Uint8: convert[uint8], reflect.Uint16: convert[uint16],
		reflect.Uint32: convert[uint32], reflect.Uint64: convert[uint64], reflect.Uintptr: convert[uintptr],
		reflect.Float32: convert[float32],
	}[to]
}

func convert[T int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64 | uintptr | float32](x any) T {
	switch v := reflect.ValueOf(x); {
	case v.CanFloat():
		return T(v.Float())
	case v.CanInt():
		return T(v.Int())
	default:
		return T(v.Uint())
	}
}

// printAll is the built-in print, whose format the language leaves open.
func printAll(values []any, between, after string) {
	var line []byte
	for i, v := range values {
		if i > 0 {
			line = append(line, between...)
		}
		line = fmt.Append(line, v)
	}
	fmt.Fprint(os.Stderr, string(line), after)
}
