//go:build dist

package dist

import (
	"path/filepath"
	"regexp"
	"testing"
)

func TestVersionComesFromGit(t *testing.T) {
	need(t, "git")
	u := newUser(t)
	script := filepath.Join(checkout, "packaging/version.sh")
	contains(t, u.try("", script).stderr, "make dist RELEASE=")
	contains(t, u.try("", script, "1.2").stderr, "is no version")
	contains(t, u.run(script, "v2.0.0"), "2.0.0\n")

	const commit = "git -c user.name=test -c user.email=test@example.com commit -qam change --allow-empty"
	for _, step := range []struct{ do, want string }{
		{"git init -q && git add . && " + commit, `0\.0\.1-dev\.1\.g\w+`},
		{"git tag v1.2.9", `1\.2\.9`},
		{"echo >>" + olderAccount + "/notes.txt", `1\.2\.10-dev\.0\.g\w+\.dirty`},
		{commit, `1\.2\.10-dev\.1\.g\w+`},
		{"git tag v1.3.0-rc.1 && " + commit, `1\.3\.0-rc\.1\.dev\.1\.g\w+`},
	} {
		u.run("sh", "-c", step.do)
		if got := u.run(script); !regexp.MustCompile("^" + step.want + "\n$").MatchString(got) {
			t.Errorf("after %s: got %q, want %s", step.do, got, step.want)
		}
	}
}
