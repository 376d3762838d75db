// Validates records by the rules in their struct tags.
package struct_validator

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// records to validate
	Users []User `json:"users"`
}

type User struct {
	Name string `json:"name" min:"3"`
	Age  int    `json:"age" min:"18" max:"120"`
	Role string `json:"role" oneof:"dev ops"`
}

func validate(x any) (problems []string) {
	v := reflect.ValueOf(x)
	for i := range v.NumField() {
		f, fv := v.Type().Field(i), v.Field(i)

		var size int
		switch fv.Kind() {
		case reflect.String:
			size = fv.Len()
		case reflect.Int:
			size = int(fv.Int())
		}
		if lo, err := strconv.Atoi(f.Tag.Get("min")); err == nil && size < lo {
			problems = append(problems, f.Name+" too small")
		}
		if hi, err := strconv.Atoi(f.Tag.Get("max")); err == nil && size > hi {
			problems = append(problems, f.Name+" too large")
		}
		if set, ok := f.Tag.Lookup("oneof"); ok && !slices.Contains(strings.Fields(set), fv.String()) {
			problems = append(problems, fmt.Sprintf("%s: %q not allowed", f.Name, fv.Interface()))
		}
	}
	return problems
}

func Run(ctx context.Context, in Input) (map[int][]string, error) {
	out := map[int][]string{}
	for i, u := range in.Users {
		out[i] = validate(u)
	}
	return out, nil
}
