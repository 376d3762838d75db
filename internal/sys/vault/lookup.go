package vault

import (
	"slices"
	"strings"
	"unicode"
)

// IsLookupKey reports whether a variable such as CACHE_KEY=application_settings is
// an identifier and not a credential: its name has "key" or "token" in it but no
// word that marks a credential, and its value is made of words. Masking that value
// would garble every file that holds it.
func IsLookupKey(name, value string) bool { return isLookupName(name) && isWords(value) }

func isLookupName(name string) bool {
	words := strings.FieldsFunc(strings.ToUpper(name), func(c rune) bool { return c == '_' || c == '-' })
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
	}
	switch {
	case has("SECRET", "PASSWORD"):
		return false
	case has("KEY", "TOKEN") && !slices.Contains([]string{"KEY", "TOKEN"}, words[len(words)-1]) && has("NAME", "PREFIX", "FIELD", "HEADER", "TYPE"):
		return true // as in API_KEY_HEADER
	case has("API", "PRIVATE", "ACCESS", "AUTH", "SIGNING", "ENCRYPTION", "MASTER", "LICENSE", "APP", "JWT", "HMAC", "DEPLOY", "ADMIN"):
		return false
	}
	// Tokens other than these are nearly always credentials.
	return has("KEY") || has("TOKEN") && has("PAGE", "PAD", "EOS", "BOS", "STOP", "MASK", "UNK", "SEP", "DESIGN", "PLACEHOLDER")
}

// isWords reports whether text reads like an identifier or a path, and not like
// something random: it is words and short numbers, in snake, kebab or camel case.
func isWords(text string) bool {
	const longestWord, longestNumber = 15, 8
	const longestAbbreviation = 4 // a word up to this length needs no vowel
	pieces := strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune("_-.:/ #<>|", c) })
	if len(pieces) == 0 || slices.Contains([]string{"sk", "pk", "rk", "ghp", "xoxb"}, pieces[0]) {
		return false
	}
	for _, piece := range pieces {
		letters := strings.TrimRight(piece, "0123456789")
		if len(piece)-len(letters) > longestNumber || strings.ContainsFunc(letters, func(c rune) bool { return !unicode.IsLetter(c) }) {
			return false
		}
		words := camelWords(letters)
		for _, word := range words {
			if len(word) > longestWord || len(word) == 1 && len(words) > 1 || len(word) > longestAbbreviation && !strings.ContainsAny(word, "aeiouyAEIOUY") {
				return false
			}
		}
	}
	return true
}

// camelWords splits before each capital, unless all are capitals.
func camelWords(letters string) (words []string) {
	start := 0
	for i, c := range letters {
		if i > 0 && unicode.IsUpper(c) && letters != strings.ToUpper(letters) {
			words, start = append(words, letters[start:i]), i
		}
	}
	return append(words, letters[start:])
}
