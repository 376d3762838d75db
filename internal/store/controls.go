package store

import "context"

// controlPrefix keeps the counts of controls apart from those of tools, which
// share their table. No tool's name has a space.
const controlPrefix = "control "

// CountControl counts one firing of a guard, cap or hook, in the same way as
// [Store.CountCall].
func (s *Store) CountControl(name string) { s.CountCall(controlPrefix+name, false, 0) }

// ForgetToolAndControls deletes the counts of a tool, and of the controls whose
// names start with prefix, as [Store.ForgetCounts] does.
func (s *Store) ForgetToolAndControls(tool, prefix string, everywhere bool) error {
	return s.ForgetCounts(tool, controlPrefix+prefix, everywhere)
}

// ControlCounts returns a function that says how often a control has fired in
// the store's workspace.
func (s *Store) ControlCounts(ctx context.Context) (func(name string) int, error) {
	counts, err := s.ToolCounts(ctx)
	return func(name string) int { return counts[controlPrefix+name].Calls }, err
}
