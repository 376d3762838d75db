package interpret

import (
	"reflect"
	"unicode/utf8"
	"unsafe"
)

// An iterator stores the next key and value where it was told to, or reports
// that there is none. Lowered code has a pointer to one.
type iterator func() bool

func next(it unsafe.Pointer) bool { return (*(*iterator)(it))() }

func rangeMap(m, key, value any) unsafe.Pointer {
	entries := reflect.ValueOf(m).MapRange()
	k, v := reflect.ValueOf(key).Elem(), reflect.ValueOf(value).Elem()
	return unsafe.Pointer(new(iterator(func() bool {
		if !entries.Next() {
			return false
		}
		k.SetIterKey(entries)
		v.SetIterValue(entries)
		return true
	})))
}

func rangeString(s string, index *int, char *rune) unsafe.Pointer {
	at := 0
	return unsafe.Pointer(new(iterator(func() bool {
		r, size := utf8.DecodeRuneInString(s[at:])
		*index, *char = at, r
		at += size
		return size > 0
	})))
}
