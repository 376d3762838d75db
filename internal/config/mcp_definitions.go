package config

import (
	"encoding/json"
	"fmt"

	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// ServerDefinitions returns the servers of an mcp.json by name, each as JSON in
// one fixed layout and with no variable expanded. name is the file's, for errors.
func ServerDefinitions(name string, data []byte) (map[string]string, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	f, err := parseServerFile(name, text)
	if err != nil {
		return nil, err
	}
	all := map[string]string{}
	for _, m := range f.servers() {
		var written serverJSON
		if err := textfile.DecodeJSONValue(f.name, f.text, m.Value, &written); err != nil {
			return nil, err
		}
		if _, twice := all[memberName(m)]; twice {
			return nil, textfile.ErrorAt(name, f.text, m.Name.StartOffset, "two servers are named "+memberName(m))
		}
		all[memberName(m)] = indentJSON(written, "", "  ") + "\n"
	}
	return all, nil
}

// CheckServerDefinition says what is wrong with one of [ServerDefinitions].
func CheckServerDefinition(definition string) error {
	var written serverJSON
	if err := json.Unmarshal([]byte(definition), &written); err != nil {
		return err
	}
	_, err := transport(written, written.URL+written.HTTPURL+written.ServerURL)
	return err
}

// AddServerDefinition is [AddServer] for one of [ServerDefinitions].
func AddServerDefinition(path, name, definition string) error {
	var written serverJSON
	if err := json.Unmarshal([]byte(definition), &written); err != nil {
		return err
	}
	return addServer(path, name, written)
}
