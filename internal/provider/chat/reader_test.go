package chat

import (
	"encoding/json"
	"reflect"
	"testing"
)

func TestCostInAnyFormLeavesTheChunkReadable(t *testing.T) {
	for form, want := range map[string]*float64{
		`0.25`: new(0.25), `0`: new(0.0), `{"request_cost":0.1,"total_cost":0.25}`: new(0.25),
		`null`: nil, `{}`: nil, `"free"`: nil,
	} {
		var c chunk
		if err := json.Unmarshal([]byte(`{"choices":[{"index":"0"}],"usage":{"cost":`+form+`,"prompt_tokens":7}}`), &c); err != nil {
			t.Fatalf("cost %s: %v", form, err)
		}
		if got := c.Usage.Cost.dollars; !reflect.DeepEqual(got, want) || c.Usage.PromptTokens != 7 {
			t.Errorf("cost %s: read %+v", form, *c.Usage)
		}
	}
}
