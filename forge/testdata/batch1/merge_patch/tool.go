// Applies an RFC 7386 JSON merge patch.
package merge_patch

import (
	"context"
	"encoding/json"
	"errors"
	"sort"
)

// Input is the tool's arguments.
type Input struct {
	// the document
	Doc json.RawMessage `json:"doc"`
	// the merge patch
	Patch json.RawMessage `json:"patch"`
}

type object = map[string]any

func merge(target, patch any, at string, changed *[]string) any {
	p, ok := patch.(object)
	if !ok {
		*changed = append(*changed, "set "+at)
		return patch
	}
	t, _ := target.(object)
	if t == nil {
		t = object{}
	}
	for k, v := range p {
		if v == nil {
			delete(t, k)
			*changed = append(*changed, "del "+at+"/"+k)
		} else {
			t[k] = merge(t[k], v, at+"/"+k, changed)
		}
	}
	return t
}

func Run(ctx context.Context, in Input) (object, error) {

	var doc, patch any
	if err := errors.Join(json.Unmarshal(in.Doc, &doc), json.Unmarshal(in.Patch, &patch)); err != nil {
		return nil, err
	}

	var changed []string
	doc = merge(doc, patch, "", &changed)
	sort.Strings(changed)
	return object{"doc": doc, "changed": changed}, nil
}
