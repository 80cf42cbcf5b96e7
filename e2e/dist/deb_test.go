//go:build dist

package dist

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/testenv"
)

func debFor(arch string) string { return built(program + "_" + version + "_" + arch + ".deb") }

// newDebUser gives a user with the package unpacked in the folder "deb".
func newDebUser(t *testing.T) user {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the package is for Linux")
	}
	need(t, "dpkg-deb")
	u := newUser(t)
	u.run("dpkg-deb", "--raw-extract", debFor(runtime.GOARCH), "deb")
	return u
}

func TestDebDoesTheJob(t *testing.T) {
	u := newDebUser(t)
	u.doTheJob(u.path("deb/usr/bin/" + program))
	u.startsIsolated(u.path("deb/usr/bin/" + program))
}

func TestDebsHoldTheirBinaries(t *testing.T) {
	u := newDebUser(t)
	for _, arch := range []string{"amd64", "arm64"} {
		contains(t, u.run("dpkg-deb", "--field", debFor(arch)),
			"Architecture: "+arch+"\n", "Version: "+strings.Replace(version, "-", "~", 1)+"\n")
		u.run("dpkg-deb", "--extract", debFor(arch), arch)
		if read(t, u.path(arch+"/usr/bin/"+program)) != read(t, binaryFor("linux", arch)) {
			t.Errorf("the package for %s holds another binary", arch)
		}
		for line := range strings.Lines(u.run("dpkg-deb", "--contents", debFor(arch))) {
			if columns := strings.Fields(line); columns[1] != "root/root" || strings.Count(columns[0], "w") != 1 || columns[0][7] != 'r' {
				t.Errorf("not for root to write and all to read: %s", line)
			}
		}
	}
}

func TestDebInstallsOffAndKeepsItsSettings(t *testing.T) {
	u := newDebUser(t)
	need(t, "dpkg")
	const settings = "system/etc/default/" + program
	const enabled = "system/etc/systemd/system/timers.target.wants/" + program + ".timer"
	u.write("system/var/lib/dpkg/status", "")
	dpkg := func(args ...string) {
		t.Helper()
		u.with("PATH=" + os.Getenv("PATH") + ":/usr/sbin:/sbin").run(append([]string{"dpkg", "--root", u.path("system"),
			"--log", u.path("dpkg.log"), "--force-not-root", "--force-script-chrootless"}, args...)...)
	}
	isEnabled := func() bool {
		_, err := os.Lstat(u.path(enabled))
		return err == nil
	}

	dpkg("--install", debFor(runtime.GOARCH))
	if isEnabled() {
		t.Error("installing enabled the timer")
	}
	const profile = "system/etc/apparmor.d/usr.bin." + program
	if _, err := os.Stat(u.path(profile)); err == nil {
		t.Error("a profile was installed for an AppArmor that cannot read it")
	}
	u.write("system/etc/apparmor.d/abi/4.0", "")
	need(t, "systemctl")
	u.run("systemctl", "--root", u.path("system"), "enable", program+".timer")
	u.write(settings, "SITEDESK_ROOT=/srv/accounts\n")
	dpkg("--install", debFor(runtime.GOARCH))
	if !isEnabled() {
		t.Error("upgrading disabled the timer")
	}
	contains(t, read(t, u.path(profile)), "/usr/bin/"+program+" flags=(unconfined)", "userns,")
	dpkg("--remove", program)
	if _, err := os.Stat(u.path(profile)); err == nil {
		t.Error("removing left the AppArmor profile")
	}
	if isEnabled() {
		t.Error("removing left the timer enabled")
	}
	contains(t, read(t, u.path(settings)), "/srv/accounts")
}

func TestDebManPages(t *testing.T) {
	u := newDebUser(t)
	need(t, "groff")
	pages, err := filepath.Glob(u.path("deb/usr/share/man/man1/*.1.gz"))
	must(t, err)
	shown := map[string]string{}
	for _, page := range pages {
		unzipped, err := gzip.NewReader(strings.NewReader(read(t, page)))
		must(t, err)
		roff, err := io.ReadAll(unzipped)
		must(t, err)
		end := u.try(string(roff), "groff", "-man", "-ww", "-Kutf8", "-Tutf8", "-P-cbou", "-rLL=200n")
		if end.code != 0 || end.stderr != "" {
			t.Errorf("%s: exit %d\n%s", filepath.Base(page), end.code, end.stderr)
		}
		shown[strings.TrimSuffix(filepath.Base(page), ".1.gz")] = end.stdout
	}
	contains(t, shown[program], program+"-reconcile(1)", version)
	contains(t, shown[program+"-reconcile"], "--fail-on KIND", "EXAMPLES")
	contains(t, shown[program+"-settings-set"], "--consent")
}

func TestDebCompletions(t *testing.T) {
	for shell, script := range map[string]string{
		"bash": `. /usr/share/bash-completion/bash_completion; . deb/usr/share/bash-completion/completions/sitedesk-account
			COMP_WORDS=(sitedesk-account rec) COMP_CWORD=1 COMP_LINE='sitedesk-account rec' COMP_POINT=20
			start=$(complete -p sitedesk-account | awk '{print $(NF-1)}'); $start; echo "${COMPREPLY[@]}"`,
		"fish": `source deb/usr/share/fish/vendor_completions.d/sitedesk-account.fish; complete -C 'sitedesk-account rec'`,
		// Outside its line editor zsh shows no matches, so print those that it is handed.
		"zsh": `fpath=(deb/usr/share/zsh/vendor-completions $fpath); autoload -U compinit; compinit -uD
			_describe() { print -l $completions }; words=(sitedesk-account rec) CURRENT=2; $_comps[sitedesk-account]`,
	} {
		t.Run(shell, func(t *testing.T) {
			need(t, shell)
			if _, err := os.Stat("/usr/share/bash-completion/bash_completion"); shell == "bash" && err != nil {
				testenv.Missing(t, "bash-completion")
			}
			u := newDebUser(t)
			contains(t, u.with("PATH="+u.path("deb/usr/bin")+":"+os.Getenv("PATH")).run(shell, "-c", script), "reconcile")
		})
	}
}
