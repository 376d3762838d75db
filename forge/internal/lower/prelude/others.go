package prelude

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"sync"
)

// ErrorsAsType is errors.AsType.
func ErrorsAsType[E error](err error) (found E, ok bool) {
	ok = errors.As(err, &found)
	return found, ok
}

// ReflectTypeFor is reflect.TypeFor.
func ReflectTypeFor[T any]() reflect.Type { return reflect.TypeOf(new(*T)).Elem().Elem() }

// ReflectTypeAssert is reflect.TypeAssert.
func ReflectTypeAssert[T any](v reflect.Value) (T, bool) {
	t, ok := v.Interface().(T)
	return t, ok
}

type integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// RandN is rand.N.
func RandN[T integer](n T) T {
	if n <= 0 {
		panic("invalid argument to N")
	}
	return T(rand.Uint64N(uint64(n)))
}

// SyncOnceValue is sync.OnceValue.
func SyncOnceValue[T any](f func() T) func() T {
	var value T
	once := sync.OnceFunc(func() { value = f() })
	return func() T {
		once()
		return value
	}
}

// SyncOnceValues is sync.OnceValues.
func SyncOnceValues[A, B any](f func() (A, B)) func() (A, B) {
	var a A
	var b B
	once := sync.OnceFunc(func() { a, b = f() })
	return func() (A, B) {
		once()
		return a, b
	}
}
