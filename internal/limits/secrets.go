package limits

import "time"

// Bounds on secrets.
const (
	// SecretMinBytes is the shortest value that is scrubbed. Shorter ones are
	// placeholders, and masking them would mangle ordinary text.
	SecretMinBytes = 8
	// GuessedSecretMinBytes is the same for a variable that is secret only by its
	// name, so that DB_PASSWORD=postgres does not mask every "postgres".
	GuessedSecretMinBytes = 16
	// Keyring leaves time to type the keyring's password, and stops a keyring
	// that will never answer from hanging the program.
	Keyring = 30 * time.Second
	// KeyCommand leaves time to unlock a password manager.
	KeyCommand = time.Minute
)
