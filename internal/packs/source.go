package packs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/addons"
	"github.com/mentask-go/mentask/internal/sys/paths"
)

// Source says where a pack comes from. One of Addon, Folder and URL is set.
type Source struct {
	Addon, Folder, URL string
	// Ref is the branch, tag or commit of URL, or empty for its HEAD.
	Ref string
	// Member names one pack of the catalogue that is found there.
	Member string
}

// ParseSource reads a source as the user writes it. A relative path starts at dir.
func ParseSource(text, dir string) (s Source, err error) {
	// A folder's own name may hold a "#".
	if at := strings.LastIndex(text, "#"); at >= 0 && !exists(paths.Real(dir, text)) {
		text, s.Member = text[:at], text[at+1:]
	}
	host, _, hasColon := strings.Cut(text, ":")
	switch {
	case hasColon && !strings.Contains(host, "/") && !strings.HasPrefix(text, "."):
		s.URL, s.Ref, err = parseGitURL(text)
	case strings.Contains(text, "/") || strings.HasPrefix(text, "."):
		s.Folder = paths.Real(dir, text)
	case slices.Contains(Addons(), text):
		s.Addon = text
	default:
		err = fmt.Errorf("there is no add-on called %q; there are %s. For a folder, write ./%[1]s", text, strings.Join(Addons(), ", "))
	}
	return s, err
}

// parseGitURL accepts SCHEME://HOST/PATH and ssh's short form USER@HOST:PATH, each with
// an optional @REF.
func parseGitURL(text string) (address, ref string, err error) {
	scheme, rest, hasScheme := strings.Cut(text, "://")
	pathStart := strings.Index(text, ":") + 1
	if hasScheme {
		pathStart = len(scheme) + len("://") + max(strings.Index(rest, "/"), 0)
	}
	address = text
	for i := pathStart + 1; i < len(text); i++ {
		if text[i] == '@' && text[i-1] != '/' {
			address, ref = text[:i], text[i+1:]
			break
		}
	}
	parsed, parseErr := url.Parse(address)
	switch {
	case strings.HasPrefix(text, "-") || strings.HasPrefix(text[pathStart-1:], "::") || hasScheme && !slices.Contains(gitSchemes, scheme):
		return "", "", fmt.Errorf("git would run a program to fetch that address; use one of %s://", strings.Join(gitSchemes, "://, "))
	case address != text && (ref == "" || strings.ContainsAny(ref[:1], "-+") || strings.ContainsAny(ref, ":*^~ ")):
		return "", "", fmt.Errorf("%q is not a branch, tag or commit", ref)
	case parseErr == nil && parsed.User != nil && strings.HasPrefix(scheme, "http"):
		return "", "", errors.New("the address holds a login, which would be saved with the pack; leave it out, and let git's credential helper supply it")
	}
	return address, ref, nil
}

var gitSchemes = []string{"https", "ssh", "file", "http", "git"}

// String is the source in the form that [ParseSource] reads.
func (s Source) String() string {
	text := s.Addon + s.Folder + s.URL
	if s.Ref != "" {
		text += "@" + s.Ref
	}
	if s.Member != "" {
		text += "#" + s.Member
	}
	return text
}

// Addons names the bundled add-ons.
func Addons() (names []string) {
	folders, _ := fs.ReadDir(addons.Files(), ".") // embedded files can always be listed
	for _, f := range folders {
		names = append(names, f.Name())
	}
	return names
}

// Fetch reads a pack and checks its layout. It runs none of the pack's code. Settings
// override the defaults in its pack.toml.
func Fetch(ctx context.Context, s Source, settings map[string]string) (*Pack, error) {
	var from tree
	dir, commit := ".", ""
	switch {
	case s.Addon != "":
		from, dir = folder{addons.Files()}, s.Addon
	case s.URL != "" || isBareRepository(s.Folder):
		repo, err := fetchCommit(ctx, s.URL+s.Folder, s.Ref)
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(repo.dir)
		from, commit = repo, repo.commit
	default:
		root, err := os.OpenRoot(s.Folder)
		if err != nil {
			return nil, fmt.Errorf("there is no pack there: %w", err)
		}
		defer root.Close()
		if err := checkGitSettings(ctx, s.Folder); err != nil {
			return nil, err
		}
		from = folder{root.FS()}
	}
	if s.Member != "" {
		var err error
		if dir, err = findMember(ctx, from, s.Member); err != nil {
			return nil, err
		}
	}
	p, err := readPack(ctx, from, dir, settings)
	switch {
	case err != nil:
		return nil, err
	case s.Member != "" && s.Member != p.Name:
		return nil, fmt.Errorf("%s lists %s as %s, but that pack is called %s", catalogueFile, dir, s.Member, p.Name)
	}
	p.Source, p.Commit = s.String(), commit
	return p, nil
}

func isBareRepository(dir string) bool {
	return exists(filepath.Join(dir, "HEAD")) && exists(filepath.Join(dir, "objects"))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
