package guard

import (
	"strings"
	"testing"
)

const adaHome = "user" + fleetDir + "ada"

func TestHomeRule(t *testing.T) {
	w := newWorld(t)
	w.write(adaHome+"/SOUL.md", "")
	w.write(adaHome+"/older/x", "")
	w.link(adaHome+"/older/up", "..")
	w.link(adaHome+"/older/dangling", "../new.txt")
	w.link("linked", "user")
	for _, home := range []string{"user", "linked", adaHome} {
		p := Place{Dir: w.path(adaHome), Home: w.path(home), Agent: "ada"}
		w.files(p, cases{
			"x.txt": HomeRoot, ".hidden": HomeRoot, "new/x": HomeRoot, "scratch": HomeRoot, "README.md": HomeRoot,
			"scratch/../x": HomeRoot, "older/up/x": HomeRoot, "older/dangling": HomeRoot,
			"SOUL.md": allowed, "scratch/x": allowed, "work/a/b/c": allowed, "notes/x": allowed, "older/a/b": allowed, "../bob/x": allowed,
		})
		w.commands(p, cases{
			"echo > x": HomeRoot, "mkdir build": HomeRoot, "cp /a/b .": HomeRoot, "cd work; mv x ..": HomeRoot, "touch notes": HomeRoot,
			"cd none; touch x": HomeRoot, "wget https://example.org/x": HomeRoot, "cd $X; touch x": allowed,
			"mkdir -p scratch work notes/a": allowed, "echo >> SOUL.md": allowed, "rm -f x": allowed, "chmod +x y": allowed, "touch $X": allowed,
		})
	}
	p := Place{Dir: "/", Home: w.path("user"), Agent: "ada"}
	w.commands(p, cases{"touch ~/.mosaic/fleet/agents/$MOSAIC_AGENT_NAME/x": HomeRoot, "touch ~/x": allowed})
	if got := w.file(p, w.path(adaHome+"/x")).Message(); !strings.Contains(got, "path=x reason=home-root") || !strings.Contains(got, adaHome+"/scratch/x") {
		t.Errorf("got %q", got)
	}
	w.files(Place{Dir: w.path(adaHome), Home: w.path("user")}, cases{"x.txt": allowed})
}

func TestHomeAndAccountBothApply(t *testing.T) {
	w := newWorld(t)
	p := Place{Account: w.path("client"), Home: w.path("client/output"), Agent: "ada"}
	home := "output" + fleetDir + "ada/"
	w.files(p, cases{home + "x": HomeRoot, home + "work/x": allowed, home + "work/ x": BadName, "secrets/x": AccountMachinery})
}

func TestAnAgentsNameIsOneSegment(t *testing.T) {
	for _, name := range []string{".", "..", "a/b", "/a", "a\n"} {
		if _, err := New(Place{Home: "/home/u", Agent: name}); err == nil {
			t.Errorf("%q was accepted", name)
		}
	}
}
