package forge

// Files returns the files that a plugin embeds, by their path in its folder.
func (f *Forge) Files(name string) (map[string][]byte, error) {
	s := f.find(name)
	if s == nil {
		return nil, nil
	}
	text, err := s.shelf.Read(s.Name, s.Lone)
	return text.Files, err
}
