package content

import (
	"encoding/json"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestResult(t *testing.T) {
	for name, tt := range map[string]struct{ wire, want string }{
		"structured alone":      {`{"structuredContent":{"a":"<b>"}}`, `{"a":"<b>"}`},
		"structured mirrored":   {`{"content":[{"type":"text","text":"{\"a\": \"x\\ny\", \"n\": 2}"}],"structuredContent":{"a":"x\ny","n":2}}`, `{"a": "x\ny", "n": 2}`},
		"structured wraps text": {`{"content":[{"type":"text","text":"x\ny"}],"structuredContent":{"result":"x\ny"}}`, "x\ny"},
		"structured adds":       {`{"content":[{"type":"text","text":"found one"}],"structuredContent":[7]}`, "found one\n[7]"},
		"rounded number":        {`{"structuredContent":[9007199254740993]}`, "[9007199254740992]\n[numbers above 2^53 may have been rounded]"},
		"mute error":            {`{"isError":true}`, "the tool failed and gave no reason"},
		"audio":                 {`{"content":[{"type":"audio","mimeType":"audio/wav","data":"AAAA"}]}`, "[audio: audio/wav, 3 bytes, left out because a model cannot take it]"},
		"not an image":          {`{"content":[{"type":"image","mimeType":"image/png","data":"AAAA"}]}`, "[image: image/png, 3 bytes, left out because a model cannot take it]"},
		"link":                  {`{"content":[{"type":"resource_link","uri":"x://1","name":"one"}]}`, "[resource x://1 one]"},
		"text as a blob":        {`{"content":[{"type":"resource","resource":{"uri":"x://1","blob":"aGk="}}]}`, "[resource x://1]\nhi"},
	} {
		var res sdk.CallToolResult
		if err := json.Unmarshal([]byte(tt.wire), &res); err != nil {
			t.Fatal(err)
		}
		if got := Result(&res); got.Content != tt.want || len(got.Images) > 0 {
			t.Errorf("%s: got %+v, want %q", name, got, tt.want)
		}
	}
}
