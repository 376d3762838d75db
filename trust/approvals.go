package trust

import "strings"

// Approvals maps the name of each approved item of one kind to its [Item.Hash],
// for a caller with too many to ask about one by one. They are in force only
// while the folder is trusted.
func (s *Store) Approvals(kind string) map[string]string {
	hashes, prefix := map[string]string{}, Item{Kind: kind}.key()
	for key, hash := range s.current().Folders[s.workspace].Approved {
		if name, ok := strings.CutPrefix(key, prefix); ok {
			hashes[name] = hash
		}
	}
	return hashes
}

// Withdraw forgets the approval under the item's kind and name.
func (s *Store) Withdraw(item Item) error {
	if _, ok := s.current().Folders[s.workspace].Approved[item.key()]; !ok {
		return nil
	}
	return s.update(func(l ledger) error {
		delete(l.Folders[s.workspace].Approved, item.key())
		return nil
	})
}

// Rules lists the rules that the user saved here by answering "always".
func (s *Store) Rules() []Rule {
	var rules []Rule
	for _, saved := range s.savedRules() {
		rules = append(rules, saved.rule())
	}
	return rules
}
