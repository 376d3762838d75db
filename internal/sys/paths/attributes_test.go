package paths

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Git must hide exactly the files that the gate and the sandbox do.
func TestAttributesAgreeWithSecrets(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	top := Real("/", t.TempDir())
	d := Under(t.TempDir())
	d.Workspace = filepath.Join(top, "app")
	denied := []string{"secrets/**", "*.{sql,db}", "../other/[id]/**", "My Notes/a.txt", "../../*/docs/*.md", "/elsewhere/**", "vault"}
	names := []string{
		".env", "a/.ENV.local", ".env.example", "prod.env", "a/id_rsa", "id_rsa.pub", "tls.key", "a.pem", "ca.pem", "cert.pem", "cert-key.pem",
		"public_key.pem", "x/testdata/a.key", "testdata/b/.env", "main.go", "environment", "app/secrets/a/b", "secrets/a", "app/a/b.SQL", "b.sql",
		"app/x.db", "other/[id]/a", "other/i/a", "other/id/a", "app/my notes/a.txt", "docs/a.md", "docs/a.txt", "app/a/vault/b",
	}
	file := filepath.Join(t.TempDir(), "attributes")
	if err := os.WriteFile(file, []byte(SecretAttributes()+d.DeniedAttributes(top, denied)), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("sh", append([]string{"-c", `git init -q && git -c core.attributesFile="$0" check-attr diff -- "$@"`, file}, names...)...)
	cmd.Dir, cmd.Env = top, []string{"HOME=" + d.Home, "PATH=" + os.Getenv("PATH")}
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		hidden := strings.Contains("\n"+string(out), "\n"+name+": diff: unset\n")
		if want := d.Secrets(denied...).Match(filepath.Join(top, name)); hidden != want {
			t.Errorf("%s: git hides it: %v, want %v", name, hidden, want)
		}
	}
}
