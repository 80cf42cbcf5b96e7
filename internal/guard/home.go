package guard

import (
	"errors"
	"path"
	"strconv"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/guard/effect"
)

const fleetDir = "/.mosaic/fleet/agents/"

type home struct{ dir, real string }

// AgentHome is a fleet agent's home, given $HOME, which a launcher may have
// pointed at that home already.
func AgentHome(userHome, agent string) (string, error) {
	if agent == "" || agent == "." || agent == ".." || strings.Contains(agent, "/") || text.HasControl(agent) {
		return "", errors.New(AgentVariable + " is " + strconv.Quote(agent) + ", which is not one path segment")
	}
	if !path.IsAbs(userHome) {
		return "", errors.New("HOME is not an absolute path, so the home of agent " + agent + " cannot be found")
	}
	userHome = path.Clean(userHome)
	for _, dir := range [...]string{userHome, new(Disk).Real(userHome)} {
		if agents := path.Dir(dir) + "/"; strings.HasSuffix(agents, fleetDir) {
			return agents + agent, nil
		}
	}
	return path.Join(userHome, fleetDir, agent), nil
}

// decideInHome applies the home rule, if the path lies in the agent's home.
func (g *Guard) decideInHome(name string, w effect.Write) (Decision, bool) {
	rel, ok := Below(name, g.home.dir)
	if !ok {
		rel, ok = Below(name, g.home.real)
	}
	if !ok || rel == "" {
		return Decision{}, false
	}
	d := Decision{Path: rel, Rule: "it creates nothing in the root of the agent's home"}
	first, rest, _ := strings.Cut(rel, "/")
	subfolder := first == "scratch" || first == "work" || first == "notes"
	asFolder := rest != "" || w.Inside || w.Op == effect.Place
	if w.Op == effect.Modify || w.Op == effect.Remove || subfolder && asFolder || g.disk.has(g.home.real+"/"+first) {
		return d, true
	}
	return d.block(HomeRoot, 0,
		"nothing new may be created in the root of your home, which is kept for SOUL.md and README.md",
		"Write "+g.home.dir+"/scratch/"+rel+" instead: scratch/ is for temporary files, work/ for work to keep, notes/ for notes."), true
}
