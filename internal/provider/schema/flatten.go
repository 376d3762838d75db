package schema

import (
	"errors"
	"reflect"
	"slices"
)

// flatten merges the branches of a root allOf or anyOf into one object, because
// a combinator there fails the whole request. A property stays required if
// every way of calling the tool needs it.
func (a *adapter) flatten(s object) object {
	for _, key := range []string{"allOf", "anyOf"} {
		list, _ := s[key].([]any)
		a.drop(s, key)
		var branches []object
		for _, item := range list {
			if branch, ok := item.(object); ok && allowsObject(branch) {
				branches = append(branches, a.flatten(branch))
			}
		}
		if len(list) > 0 && len(branches) == 0 {
			a.err = errors.New("no branch of its schema is an object, and models can only send an object")
		}
		if len(branches) > 0 {
			merge(s, branches, key == "allOf")
		}
	}
	return s
}

func merge(s object, branches []object, all bool) {
	properties, _ := s["properties"].(object)
	if properties == nil {
		properties = object{}
	}
	required, _ := s["required"].([]any)
	choices := map[string][]any{}
	for _, branch := range branches {
		own, _ := branch["properties"].(object)
		for name, p := range own {
			if !slices.ContainsFunc(choices[name], func(q any) bool { return reflect.DeepEqual(p, q) }) {
				choices[name] = append(choices[name], p)
			}
		}
		names, _ := branch["required"].([]any)
		for _, v := range names {
			name, ok := v.(string)
			optional := !all && slices.ContainsFunc(branches, func(b object) bool { return !requires(b, name) })
			if ok && !optional && !slices.Contains(required, any(name)) {
				required = append(slices.Clip(required), name)
			}
		}
	}
	for name, list := range choices {
		switch {
		case properties[name] != nil:
		case len(list) == 1:
			properties[name] = list[0]
		default:
			properties[name] = object{"anyOf": list}
		}
	}
	s["properties"] = properties
	if len(required) > 0 {
		s["required"] = required
	}
}

func requires(s object, name string) bool {
	names, _ := s["required"].([]any)
	return slices.Contains(names, any(name))
}
