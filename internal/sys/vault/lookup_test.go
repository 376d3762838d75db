package vault

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestAKeyThatOnlyNamesSomethingIsNotMasked(t *testing.T) {
	for entry, masked := range map[string]bool{
		"CACHE_KEY=application_settings": false, "SORT_KEY=createdAtTimestamp": false, "S3_KEY=uploads/2024/report-v2.pdf": false,
		"PARTITION_KEY=CUSTOMER_ACCOUNT_ID": false, "PAGE_TOKEN=next_page_of_results": false, "REDIS_KEY=user:profile:1234": false,
		"API_KEY=application_settings": true, "SECRET_KEY=my_super_secret_value": true, "DB_PASSWORD=correct_horse_battery": true,
		"GITHUB_TOKEN=some_plain_words_here": true, "CACHE_KEY=9f86d081884c7d659a2feaa0": true, "STRIPE_KEY=sk_live_abcdefghij": true,
		"MAPS_KEY=AIzaSyDaGmWKaJsXZHjGw": true, "MY_KEY=123e4567-e89b-12d3-a456-426614174000": true,
	} {
		var s Scrubber
		s.AddEnviron([]string{entry})
		if _, value, _ := strings.Cut(entry, "="); (s.Scrub(value) == Mask) != masked {
			t.Errorf("%s: masked is not %v", entry, masked)
		}
	}
}

func TestScrubbingInPiecesEqualsScrubbingTheWhole(t *testing.T) {
	var s Scrubber
	secrets := []string{"sk-0123456789abcdef", "cdef and a pass phrase"}
	s.Add(secrets...)
	words := append([]string{"sk-", " ", "é", "sk-0123456789abcdef and a pass phrase", "cdef"}, secrets...)
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var whole, held, shown string
		for range 6 {
			whole += words[random.IntN(len(words))]
		}
		for rest := whole; rest != ""; {
			n := min(len(rest), 1+random.IntN(9))
			held, rest = held+rest[:n], rest[n:]
			n = s.Settled(held)
			shown, held = shown+s.Scrub(held[:n]), held[n:]
		}
		if shown += s.Scrub(held); shown != s.Scrub(whole) {
			t.Fatalf("%q was shown as %q", whole, shown)
		}
	}
}
