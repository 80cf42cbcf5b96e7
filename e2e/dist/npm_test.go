//go:build dist

package dist

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestTarballsRunNothingAtInstall(t *testing.T) {
	type manifest struct {
		Version                                     string
		OS, CPU                                     []string
		Scripts, Dependencies, OptionalDependencies map[string]string
	}
	open := func(name string) (manifest, map[string]string) {
		files := unpack(t, name)
		m := decode[manifest](t, files["package.json"])
		if m.Version != version || m.Scripts != nil || m.Dependencies != nil {
			t.Errorf("%s: %+v", name, m)
		}
		return m, files
	}
	main, _ := open(program)
	for _, m := range machines {
		name := m.npmPackage()
		native, files := open(name)
		if main.OptionalDependencies[name] != version {
			t.Errorf("%s is not pinned in %v", name, main.OptionalDependencies)
		}
		if !slices.Equal(native.OS, []string{m.goos}) || !slices.Equal(native.CPU, []string{m.npmCPU}) {
			t.Errorf("%s is for %v on %v", name, native.OS, native.CPU)
		}
		if files["bin/"+program] != read(t, m.binary()) {
			t.Errorf("%s does not hold %s", name, m.binary())
		}
	}
}

func TestNpxHooksOutliveItsCache(t *testing.T) {
	u := newNpmUser(t)
	u.doTheJob("npx", "--yes", program)

	installed, err := filepath.Glob(u.path("npm-cache/_npx/*/node_modules/" + program + "-*"))
	must(t, err)
	if len(installed) != 1 || filepath.Base(installed[0]) != thisMachine().npmPackage() {
		t.Errorf("npx installed %q", installed)
	}
	must(t, os.RemoveAll(u.path("npm-cache")))

	guard := u.path("accounts/.sitedesk/" + program)
	contains(t, u.hook(newAccount), guard)
	if read(t, guard) != read(t, thisMachine().binary()) {
		t.Errorf("%s is not the native binary", guard)
	}
	u.with("PATH=/nonexistent").guards("/bin/sh", "-c", u.hook(newAccount))
}

func TestNpxRunsTheTarballsOffline(t *testing.T) {
	u := newNpmUser(t)
	npx := []string{"npx", "--yes", "--offline", "--package", tarball(program), "--package", tarball(thisMachine().npmPackage()), program}
	u.doTheJob(npx...)
	u.startsIsolated(npx...)
}

func TestInstalledTarballsDoTheJob(t *testing.T) {
	u := newNodeProject(t)
	u.doTheJob(u.path(launcher))
	u.startsIsolated(u.path(launcher))
}

// The test is TypeScript, so compiling it checks the types that the package ships.
func TestNodeModule(t *testing.T) {
	u := newNodeProject(t)
	tools := t.TempDir()
	for _, name := range []string{"package.json", "package-lock.json"} {
		u.in(tools).write(name, read(t, filepath.Join(checkout, "packaging/npm", name)))
	}
	u.builder().in(tools).run("npm", "ci", "--include=dev", "--ignore-scripts", "--no-audit", "--prefer-offline")

	compile := func(file string) {
		u.run(filepath.Join(tools, "node_modules/.bin/tsc"), "--strict", "--module", "node16", "--target", "es2022",
			"--typeRoots", filepath.Join(tools, "node_modules/@types"), "--types", "node", file)
	}
	u.write("module.test.mts", read(t, "testdata/module.test.mts"))
	compile("module.test.mts")
	report := u.run("node", "--test-reporter=tap", "module.test.mjs")
	contains(t, report, "\nok 1 ", "\n# fail 0\n")
	t.Log(report)

	// The test has written down what the binary returned, each under its declared type.
	contains(t, read(t, u.path("results.mts")), "satisfies")
	compile("results.mts")
}
