// Command gen writes package stdlib's export data and symbol tables from the
// source of the Go toolchain that runs it, and of the libraries in go.mod.
package main

import (
	"archive/zip"
	"bytes"
	"fmt"
	"go/token"
	"log"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"

	"golang.org/x/tools/go/gcexportdata"
)

const hostPath = "mentask/host"

var platforms = []string{"linux_amd64", "linux_arm64", "darwin_amd64", "darwin_arm64"}

func main() {
	if err := generate(); err != nil {
		log.Fatal(err)
	}
}

func generate() error {
	paths, err := importable()
	if err != nil {
		return err
	}
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return fmt.Errorf("go env GOROOT: %w", err)
	}
	var loaders []*loader
	for _, platform := range platforms {
		l, err := newLoader(string(bytes.TrimSpace(root)), platform)
		if err != nil {
			return err
		}
		for _, path := range paths {
			if _, err := l.Import(path); err != nil {
				return fmt.Errorf("%s: %w", platform, err)
			}
		}
		loaders = append(loaders, l)
	}
	if err := writeExportData(paths, loaders); err != nil {
		return err
	}
	if err := writeModules(loaders); err != nil {
		return err
	}
	return writeTables(paths, loaders)
}

// importable lists the packages that a plugin may import.
func importable() ([]string, error) {
	out, err := exec.Command("go", "list", "std").Output()
	if err != nil {
		return nil, fmt.Errorf("go list std: %w", err)
	}
	paths := slices.DeleteFunc(strings.Fields(string(out)), func(path string) bool {
		return strings.Contains(path, "internal") || strings.HasPrefix(path, "vendor/") ||
			slices.Contains([]string{"unsafe", "plugin", "runtime/cgo", "runtime/race"}, path)
	})
	return slices.Concat(paths, libraries, []string{hostPath}), nil
}

func writeExportData(paths []string, loaders []*loader) error {
	archives := map[string]map[string][]byte{"common": {}}
	for _, platform := range platforms {
		archives[platform] = map[string][]byte{}
	}
	for _, path := range paths {
		var variants [][]byte
		for _, l := range loaders {
			var data bytes.Buffer
			// An empty file set drops positions, which would differ by machine.
			if err := gcexportdata.Write(&data, token.NewFileSet(), l.packages[path]); err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
			variants = append(variants, data.Bytes())
		}
		if len(slices.CompactFunc(slices.Clone(variants), bytes.Equal)) == 1 {
			archives["common"][path] = variants[0]
			continue
		}
		for i, platform := range platforms {
			archives[platform][path] = variants[i]
		}
	}
	for name, files := range archives {
		if err := writeArchive("export/"+name+".zip", files); err != nil {
			return err
		}
	}
	for _, platform := range platforms {
		src := fmt.Sprintf("import _ \"embed\"\n\n//go:embed export/%s.zip\nvar platformData string\n", platform)
		if err := writeSource("export_"+platform+".go", src); err != nil {
			return err
		}
	}
	return nil
}

func writeArchive(name string, files map[string][]byte) error {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		w, err := archive.Create(path + ".x")
		if err != nil {
			return err
		}
		if _, err := w.Write(files[path]); err != nil {
			return err
		}
	}
	if err := archive.Close(); err != nil {
		return err
	}
	return os.WriteFile(name, data.Bytes(), 0o644)
}
