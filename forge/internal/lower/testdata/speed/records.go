// Decodes 100,000 JSON records, groups them and encodes the groups.
package fixture

import (
	"context"
	"encoding/json"
	"os"
)

type record struct {
	ID    int      `json:"id"`
	Owner string   `json:"owner"`
	Tags  []string `json:"tags"`
	Open  bool     `json:"open"`
}

func Run(_ context.Context, dir string) (int, error) {
	data, err := os.ReadFile(dir + "/records.json")
	if err != nil {
		return 0, err
	}
	var records []record
	if err := json.Unmarshal(data, &records); err != nil {
		return 0, err
	}
	byTag := map[string][]record{}
	for _, r := range records {
		for _, tag := range r.Tags {
			if r.Open {
				byTag[tag] = append(byTag[tag], r)
			}
		}
	}
	data, err = json.Marshal(byTag)
	return len(data), err
}
