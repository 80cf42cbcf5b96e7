//go:build dist

package dist

import (
	"net/url"
	"strings"
	"testing"
)

// newGoUser gives a user with a clone of the last commit in the folder "clone".
func newGoUser(t *testing.T) user {
	t.Helper()
	need(t, "git")
	u := newUser(t)
	u.builder().run("git", "clone", "--quiet", (&url.URL{Scheme: "file", Path: checkout}).String(), "clone")
	return u
}

func TestGoInstallInAClone(t *testing.T) {
	u := newGoUser(t)
	u.builder("GOBIN="+u.path("bin")).in(u.path("clone")).follow("docs/reference/install.md", "go install")
	u.doTheJob(u.path("bin/" + program))
	u.startsIsolated(u.path("bin/" + program))
}

func TestGoProgramOutsideTheModule(t *testing.T) {
	const module = "github.com/sitedesk/" + program
	u := newGoUser(t)
	u.write("host/main.go", strings.Replace(codeBlocks(t, "docs/reference/programs.md", "go")[0], "/usr/bin/"+program, thisMachine().binary(), 1))
	host := u.builder().in(u.path("host"))
	host.run("go", "mod", "init", "example.com/host")
	host.run("go", "mod", "edit", "-require", module+"@v0.0.0", "-replace", module+"=../clone")
	host.write("go.sum", read(t, u.path("clone/go.sum")))
	host.run("go", "build", "-mod=mod", "-o", "host")

	contains(t, u.run(u.path("host/host")), "1a2b3c4d-no-fence changed\n", "0a0b0c0d-new unchanged\n")
	contains(t, read(t, u.path(newAccount+"/agents/admin/AGENTS.md")), "- **specialists:bookkeeper**:")
	u.guards("sh", "-c", u.hook(newAccount))
}
