package web

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/principals"
	"github.com/mentask-go/mentask/internal/ui/hub"
)

var (
	errSignIn      = errors.New(`sign in with the link that "mentask serve" printed, or send a token as "Authorization: Bearer TOKEN"`)
	errRateLimited = fmt.Errorf("too many wrong tokens; wait %v", limits.SignInWindow)
)

// digest is the hash of a credential, so that the credential itself is not kept in
// memory after its request.
type digest [sha256.Size]byte

func digestOf(secret string) digest { return sha256.Sum256([]byte(secret)) }

// authenticator decides who a request is from.
type authenticator struct {
	people *principals.Registry
	// cookieName has the port in it, since browsers keep cookies by host alone.
	cookieName string

	mu sync.Mutex
	// links holds when each unused sign-in code expires.
	links map[digest]time.Time
	// verified holds the credentials that have worked. They go on working while their
	// address is rate-limited, so that guessing cannot lock the owner out.
	verified map[digest]bool
	// failures counts the failed attempts of each address since windowStart.
	failures    map[string]int
	windowStart time.Time
}

func newAuthenticator(people *principals.Registry, port int) *authenticator {
	return &authenticator{
		people: people, cookieName: fmt.Sprint("mentask-", port),
		links: map[digest]time.Time{}, verified: map[digest]bool{}, failures: map[string]int{},
	}
}

// newLink returns a path that signs one browser in as the owner.
func (a *authenticator) newLink() string {
	code := rand.Text()
	a.mu.Lock()
	defer a.mu.Unlock()
	maps.DeleteFunc(a.links, func(_ digest, expires time.Time) bool { return time.Now().After(expires) })
	a.links[digestOf(code)] = time.Now().Add(limits.LinkTime)
	return "/login?code=" + code
}

// login trades a link's code for a cookie.
func (a *authenticator) login(w http.ResponseWriter, r *http.Request) error {
	code := r.URL.Query().Get("code")
	err := a.attempt(r, code, func() bool {
		expires, ok := a.links[digestOf(code)]
		delete(a.links, digestOf(code))
		return ok && time.Now().Before(expires)
	})
	if err != nil {
		if who, _ := a.identify(r); !who.IsOwner() { // an owner who is signed in may open the same link again
			return fmt.Errorf("this link has been used or has expired: %w", err)
		}
	} else {
		cookie, err := a.people.NewCookie()
		if err != nil {
			return err
		}
		http.SetCookie(w, &http.Cookie{
			Name: a.cookieName, Value: cookie, Path: "/", MaxAge: int(limits.CookieTime.Seconds()),
			HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https",
		})
	}
	http.Redirect(w, r, "/", http.StatusSeeOther)
	return nil
}

// identify returns the principal that the request's token or cookie stands for.
func (a *authenticator) identify(r *http.Request) (who principals.Principal, err error) {
	secret, find := "", a.people.ByToken
	if scheme, token, ok := strings.Cut(r.Header.Get("Authorization"), " "); ok && strings.EqualFold(scheme, "Bearer") {
		secret = strings.TrimSpace(token)
	} else if cookie, err := r.Cookie(a.cookieName); err == nil {
		secret, find = cookie.Value, a.people.ByCookie
	}
	if secret == "" {
		return who, errSignIn
	}
	err = a.attempt(r, secret, func() (ok bool) {
		who, ok = find(secret)
		return ok
	})
	return who, err
}

// attempt runs check under a.mu, unless the request's address has failed too often.
func (a *authenticator) attempt(r *http.Request, secret string, check func() bool) error {
	address, _, _ := net.SplitHostPort(r.RemoteAddr)
	a.mu.Lock()
	defer a.mu.Unlock()
	if time.Since(a.windowStart) > limits.SignInWindow {
		a.windowStart, a.failures = time.Now(), map[string]int{}
	}
	key := digestOf(secret)
	if a.failures[address] >= limits.SignInFailures && !a.verified[key] {
		return errRateLimited
	}
	if !check() {
		a.failures[address]++
		return errSignIn
	}
	a.verified[key] = true
	return nil
}

// checkSite refuses a request that another site's page made, or whose host name an
// attacker could have pointed at this server (DNS rebinding).
func (s *Server) checkSite(r *http.Request) error {
	host := strings.ToLower((&url.URL{Host: r.Host}).Hostname())
	address, parseErr := netip.ParseAddr(host)
	if host != "localhost" && !slices.Contains(s.hosts, host) && (parseErr != nil || s.loopback && !address.IsLoopback()) {
		return fmt.Errorf("%w: the server does not answer to the name %q; to let it, start it with --host", hub.ErrForbidden, host)
	}
	err := s.crossOrigin.Check(r) // it lets every GET pass, so the Origin is compared too
	if origin := r.Header.Get("Origin"); err != nil || origin != "" && origin != "http://"+r.Host && origin != "https://"+r.Host {
		return fmt.Errorf("%w: the request comes from another site", hub.ErrForbidden)
	}
	return nil
}
