// Signs claims as a JWT and decodes them again.
package jwt_roundtrip

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// the token's subject
	Subject string `json:"subject"`
	// granted scopes
	Scopes []string `json:"scopes"`
	// test signing key
	Key string `json:"key"`
}

type Registered struct {
	Sub string `json:"sub"`
	Exp int64  `json:"exp,string"`
}

type Scopes []string

func (s Scopes) MarshalJSON() ([]byte, error) { return json.Marshal(strings.Join(s, " ")) }

func (s *Scopes) UnmarshalJSON(b []byte) error {
	var text string
	err := json.Unmarshal(b, &text)
	*s = strings.Fields(text)
	return err
}

type Claims struct {
	Registered
	Scope Scopes `json:"scope"`
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func Run(ctx context.Context, in Input) (map[string]any, error) {
	enc := base64.RawURLEncoding.EncodeToString
	body := enc(must(json.Marshal(Claims{Registered{in.Subject, 1_900_000_000}, in.Scopes})))
	signed := enc([]byte(`{"alg":"HS256"}`)) + "." + body
	mac := hmac.New(sha256.New, []byte(in.Key))
	mac.Write([]byte(signed))

	var back Claims
	err := json.Unmarshal(must(base64.RawURLEncoding.DecodeString(body)), &back)
	return map[string]any{"token": signed + "." + enc(mac.Sum(nil)), "claims": back, "scopes": len(back.Scope)}, err
}
