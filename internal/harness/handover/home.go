package handover

import (
	"os"
	"path/filepath"

	"github.com/sitedesk/sitedesk-account/internal/guard/sandbox"
)

// A HomeLink is a name in a harness's folder in the private home, at which a hand-over puts a link.
type HomeLink struct {
	Harness string // "" for the home itself
	Name    string
}

// Path is absolute.
func (l HomeLink) Path() string { return filepath.Join(HomeOf(l.Harness), l.Name) }

// HomeOf is a harness's folder in the home.
func HomeOf(h string) string {
	if h == "" {
		return os.Getenv("HOME")
	}
	dir, _ := sandbox.HarnessDir(h) // It fails only without a HOME, and a private one is always set.
	return dir
}

// LinkInHome plans a link in the private home, or with no target its removal. It reports false, and plans
// nothing, if there is no such home or somebody else's file has the name.
func (b *Builder) LinkInHome(link HomeLink, target string) bool {
	name := link.Path()
	if !b.On.PrivateHome {
		return false
	}
	if _, err := os.Lstat(name); err == nil {
		if present, _ := os.Readlink(name); !b.IsOurs(present) {
			return false
		}
	}
	b.Home[link] = target
	return true
}
