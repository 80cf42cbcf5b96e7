//go:build dist

package dist

import (
	"archive/tar"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
)

func (m machine) npmPackage() string { return program + "-" + m.goos + "-" + m.npmCPU }

func tarball(name string) string { return built(name + "-" + version + ".tgz") }

// unpack returns the files of an npm package by name.
func unpack(t testing.TB, name string) map[string]string {
	t.Helper()
	unzipped, err := gzip.NewReader(strings.NewReader(read(t, tarball(name))))
	must(t, err)
	files := map[string]string{}
	for archive := tar.NewReader(unzipped); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files
		}
		must(t, err)
		data, err := io.ReadAll(archive)
		must(t, err)
		files[strings.TrimPrefix(header.Name, "package/")] = string(data)
	}
}

// newNpmUser gives a user whose npm knows one registry, on loopback, that has the tarballs.
func newNpmUser(t *testing.T) user {
	t.Helper()
	need(t, "node", "npm", "npx")
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	mux.Handle("GET /-/", http.StripPrefix("/-/", http.FileServer(http.Dir(built("")))))
	names := []string{program}
	for _, m := range machines {
		names = append(names, m.npmPackage())
	}
	for _, name := range names {
		manifest := decode[map[string]any](t, unpack(t, name)["package.json"])
		manifest["dist"] = map[string]string{"tarball": server.URL + "/-/" + filepath.Base(tarball(name))}
		listing, err := json.Marshal(map[string]any{
			"name": name, "dist-tags": map[string]string{"latest": version}, "versions": map[string]any{version: manifest},
		})
		must(t, err)
		mux.HandleFunc("GET /"+name, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(listing) })
	}
	u := newUser(t)
	return u.with("npm_config_registry="+server.URL, "npm_config_cache="+u.path("npm-cache"),
		"npm_config_globalconfig="+u.path("no-npmrc"), "npm_config_update_notifier=false", "npm_config_audit=false")
}

// newNodeProject gives a user whose folder is a project with the package installed.
func newNodeProject(t *testing.T, installFlags ...string) user {
	t.Helper()
	u := newNpmUser(t)
	u.write("package.json", `{"private": true}`)
	u.run(append([]string{"npm", "install", program}, installFlags...)...)
	return u
}
