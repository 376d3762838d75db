package snapshot

import (
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"
)

// Names of what a build or an install can make again.
var (
	// toolFolders are build output wherever they are.
	toolFolders = []string{
		"node_modules", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".nox", ".venv", ".gradle",
		".next", ".nuxt", ".svelte-kit", ".angular", ".turbo", ".parcel-cache", ".vite", ".nyc_output", ".dart_tool", ".zig-cache",
		".stack-work", ".eggs", "CMakeFiles", "DerivedData",
	}
	// outputFolders are build output only if git ignores the folder itself, or all in it.
	outputFolders = []string{
		"build", "dist", "target", "out", "bin", "obj", "_build", ".build", "zig-out",
		"dist-newstyle", "coverage", "htmlcov", "venv", "vendor", "Pods", ".cache", "_site",
	}
	// outputEndings mark an ignored file or folder as build output.
	outputEndings = []string{
		".o", ".a", ".so", ".dylib", ".dll", ".exe", ".pyc", ".class", ".jar",
		".war", ".wasm", ".rlib", ".whl", ".test", ".map", ".tsbuildinfo", ".egg-info", ".dSYM",
	}
)

// inBuildOutput reports whether a path is known build output, or lies in some.
// TopIgnored is the highest ignored path at or above it, if there is one.
func (h *History) inBuildOutput(n, topIgnored name) bool {
	if slices.ContainsFunc(strings.Split(string(n), "/"), func(part string) bool { return slices.Contains(toolFolders, part) }) {
		return true
	}
	if topIgnored == "" || filepath.IsAbs(string(n)) {
		return false
	}
	path, base := h.abs(topIgnored), filepath.Base(string(topIgnored))
	if slices.Contains(outputFolders, base) || slices.Contains(outputFolders, filepath.Base(string(topIgnored.parent()))) && !isFolder(path) ||
		slices.Contains(outputEndings, filepath.Ext(base)) || strings.HasPrefix(base, "cmake-build-") {
		return true
	}
	for _, marker := range []string{"CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt"} {
		if exists(filepath.Join(path, marker)) {
			return true
		}
	}
	return isProgram(path)
}

// isProgram reports whether a file is compiled code, in the ELF or Mach-O format.
func isProgram(path string) bool {
	_, content := open(path, math.MaxInt64)
	if content == nil {
		return false
	}
	defer content.Close()
	var magic [4]byte
	_, err := io.ReadFull(content, magic[:])
	return err == nil && (string(magic[:]) == "\x7fELF" || string(magic[:]) == "\xcf\xfa\xed\xfe")
}
