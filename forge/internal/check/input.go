package check

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/forge/internal/fault"
)

// CheckInput refuses a missing or unknown argument, both of which decoding would
// ignore.
func (s *Spec) CheckInput(input json.RawMessage) error {
	var schema struct {
		Properties map[string]json.RawMessage
		Required   []string
	}
	if err := json.Unmarshal([]byte(s.Schema), &schema); err != nil {
		return fault.New(fault.Input, "%s has no Run function, only hooks", s.Name)
	}
	var args map[string]json.RawMessage
	if err := json.Unmarshal(input, &args); err != nil {
		return fault.New(fault.Input, "the input must be a JSON object (%v). Its schema: %s", err, s.Schema)
	}
	var problems []string
	for _, name := range schema.Required {
		if _, ok := args[name]; !ok {
			problems = append(problems, fmt.Sprintf("%q is required", name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(args)) {
		if _, ok := schema.Properties[name]; !ok && len(schema.Properties) > 0 {
			problems = append(problems, fmt.Sprintf("there is no argument %q", name))
		}
	}
	if len(problems) > 0 {
		return fault.New(fault.Input, "invalid input: %s. Its schema: %s", strings.Join(problems, "; "), s.Schema)
	}
	return nil
}
