package vault

import (
	"errors"
	"time"

	oskeyring "github.com/zalando/go-keyring"

	"github.com/mentask-go/mentask/internal/limits"
)

// keyring is what a Store needs of the OS, so that tests can stay away from it.
type keyring interface {
	get(name string) (string, error)
	set(name, key string) error
	remove(name string) error
}

const keyringService = "mentask"

type systemKeyring struct{}

func (systemKeyring) get(name string) (string, error) {
	return withTimeout(func() (string, error) { return oskeyring.Get(keyringService, name) })
}

func (systemKeyring) set(name, key string) error {
	_, err := withTimeout(func() (string, error) { return "", oskeyring.Set(keyringService, name, key) })
	return err
}

func (systemKeyring) remove(name string) error {
	_, err := withTimeout(func() (string, error) { return "", oskeyring.Delete(keyringService, name) })
	if errors.Is(err, oskeyring.ErrNotFound) {
		return nil
	}
	return err
}

// withTimeout gives up on a call to the keyring, which cannot be cancelled and
// waits for ever on a prompt that nobody sees.
func withTimeout(call func() (string, error)) (string, error) {
	type result struct {
		value string
		err   error
	}
	done := make(chan result, 1)
	go func() {
		value, err := call()
		done <- result{value, err}
	}()
	select {
	case r := <-done:
		return r.value, r.err
	case <-time.After(limits.Keyring):
		return "", errors.New("it did not answer")
	}
}
