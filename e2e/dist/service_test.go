//go:build dist

package dist

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

const (
	units   = "deb/usr/lib/systemd/system/"
	service = units + program + ".service"
)

// assignments reads the KEY=value lines of a unit or an environment file.
func assignments(text string) map[string]string {
	values := map[string]string{}
	for line := range strings.Lines(text) {
		if key, value, ok := strings.Cut(strings.TrimSpace(line), "="); ok && line[0] != '#' {
			values[key] = value
		}
	}
	return values
}

// startService does what systemd does with the unit's environment file, condition and
// command line; as root, it also drops to the unit's capabilities. It reports whether the job ran.
func (u user) startService(settings map[string]string) bool {
	u.Helper()
	unit := assignments(read(u, u.path(service)))
	variables := assignments(read(u, u.path("deb"+strings.TrimPrefix(unit["EnvironmentFile"], "-"))))
	for name, shipped := range variables {
		if value, set := settings[name]; set {
			shipped, variables[name] = value, value
		}
		u = u.with(name + "=" + shipped)
	}
	expand := func(line string) (argv []string) {
		for word := range strings.FieldsSeq(line) {
			if word[0] == '$' && word[1] != '{' { // $NAME is split into words, ${NAME} is one
				argv = append(argv, strings.Fields(variables[word[1:]])...)
			} else {
				argv = append(argv, os.Expand(word, func(name string) string { return variables[name] }))
			}
		}
		return argv
	}
	if u.try("", expand(unit["ExecCondition"])...).code != 0 {
		return false
	}
	argv := expand(unit["ExecStart"])
	argv[0] = u.path("deb" + argv[0])
	if os.Geteuid() == 0 {
		need(u.T, "setpriv")
		kept := strings.NewReplacer("cap_", ",+", " ", "").Replace(strings.ToLower(unit["CapabilityBoundingSet"]))
		argv = append([]string{"setpriv", "--no-new-privs", "--inh-caps=-all", "--bounding-set=-all" + kept}, argv...)
	}
	u.in("/").run(argv...)
	return true
}

func TestServiceStaysOffUntilItHasARoot(t *testing.T) {
	u := newDebUser(t)
	if u.startService(nil) {
		t.Error("it ran with the environment file as shipped")
	}
	if !u.startService(map[string]string{"SITEDESK_ROOT": u.path("accounts")}) {
		t.Error("it did not run with a root")
	}
	contains(t, read(t, u.path(olderAccount+"/SCHEMA.md")), denyFence)
}

func TestServiceTakesEverySetting(t *testing.T) {
	u := newDebUser(t)
	u.startService(map[string]string{
		"SITEDESK_ROOT": u.path("accounts"), "SITEDESK_PLATFORM": u.path("platform"),
		"SITEDESK_METRICS_FILE": u.path("last pass.prom"), "SITEDESK_OPTIONS": "--exclude=5e6f* --jobs=2",
	})
	contains(t, read(t, u.path(olderAccount+"/SCHEMA.md")), denyFence, "<!-- sitedesk:owned-dirs:start -->")
	contains(t, read(t, u.path("last pass.prom")), `outcome="changed"} 2`)
	if strings.Contains(read(t, u.path("accounts/5e6f7a8b-stale-line/SCHEMA.md")), denyFence) {
		t.Error("the excluded account was changed")
	}
}

func TestServiceHasThePowerToKeepOwnersAndModes(t *testing.T) {
	u := newDebUser(t)
	if os.Geteuid() != 0 {
		t.Skip("only root can give files away")
	}
	const customer, mode = 4242, 0o660 | fs.ModeSetgid
	each := func(visit func(name string, info fs.FileInfo) error) {
		must(t, filepath.Walk(u.path(olderAccount), func(name string, info fs.FileInfo, err error) error {
			must(t, err)
			return visit(name, info)
		}))
	}
	each(func(name string, _ fs.FileInfo) error { return os.Chown(name, customer, customer) })
	must(t, os.Chmod(u.path(olderAccount), 0o770|fs.ModeSetgid))
	must(t, os.Chmod(u.path(olderAccount+"/SCHEMA.md"), mode))

	u.startService(map[string]string{"SITEDESK_ROOT": u.path("accounts")})
	contains(t, read(t, u.path(olderAccount+"/SCHEMA.md")), denyFence)
	each(func(name string, info fs.FileInfo) error {
		if st := info.Sys().(*syscall.Stat_t); st.Uid != customer || st.Gid != customer {
			t.Errorf("%s belongs to %d:%d", name, st.Uid, st.Gid)
		}
		return nil
	})
	schema, err := os.Stat(u.path(olderAccount + "/SCHEMA.md"))
	must(t, err)
	if schema.Mode() != mode {
		t.Errorf("the mode %v became %v", mode, schema.Mode())
	}
}

// Without the call, each pass would report every sandbox as blocked.
func TestServiceMayAskForLandlock(t *testing.T) {
	u := newDebUser(t)
	contains(t, assignments(read(u, u.path(service)))["SystemCallFilter"], " landlock_create_ruleset")
}

func TestSystemdAcceptsTheUnits(t *testing.T) {
	u := newDebUser(t)
	need(t, "systemd-analyze")
	// The check looks up programs and the system's own units under the root that it is given.
	u.write("deb/usr/bin/test", "")
	must(t, os.Chmod(u.path("deb/usr/bin/test"), 0o755))
	u.write(units+"sysinit.target", "[Unit]\n")
	root := filepath.Join(t.TempDir(), "root")
	must(t, os.Rename(u.path("deb"), root))
	end := u.try("", "systemd-analyze", "verify", "--man=no", "--root", root, program+".service", program+".timer")
	if end != (ending{}) {
		t.Errorf("%+v", end)
	}
	// 2.0 out of 10; a service without a sandbox has 9.6.
	u.run("systemd-analyze", "security", "--offline=yes", "--threshold=20", "--root", root, program+".service")
}
