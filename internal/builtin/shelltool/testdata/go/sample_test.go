package sample

import (
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
)

func TestServerAndTempFolder(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(dir+"/a", nil, 0o644); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	defer server.Close()
	if res, err := http.Get(server.URL + "/a"); err != nil || res.StatusCode != http.StatusOK {
		t.Fatal(res, err)
	}
}
