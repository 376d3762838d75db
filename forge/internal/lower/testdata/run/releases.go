// What differs between the releases of Go that build mentask.
package fixture

import (
	"encoding/json"
	"fmt"
	"math/big"
	"reflect"
	"unicode"
)

type raw struct{ json.RawMessage }

type number struct{ *big.Int }

func caseConstants() { say(unicode.Version) }

func casePromotedMethods() {
	say(fmt.Sprint(raw{json.RawMessage("[1]")}), reflect.TypeOf(number{}).NumMethod())
}

func caseRawMessage() {
	var parts map[string]json.RawMessage
	say(json.Unmarshal([]byte(`{"a": [1, 2]}`), &parts), fmt.Sprintf("%T %s", parts, parts["a"]))
	_, ok := any(parts["a"]).(json.RawMessage)
	data, err := json.Marshal(raw{parts["a"]})
	say(ok, string(data), err)
}
