// Package specialist says how specialists are named, where their files lie, and
// how a harness reads one.
package specialist

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"syscall"

	"github.com/sitedesk/sitedesk-account/agentsmd"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// Paths in an account.
const (
	TopDir      = "specialists"
	LiveDir     = TopDir + "/agents"
	ParkedDir   = TopDir + "/agents-disabled"
	StoreFile   = layout.StoreFile
	RoutingFile = "agents/admin/AGENTS.md"
)

// Names is a sorted set of specialists' names.
type Names []string

// Has reports whether a name is in the set.
func (n Names) Has(name string) bool {
	_, found := slices.BinarySearch(n, name)
	return found
}

// NameOf returns the specialist that a file's name stands for. Editors' and
// systems' leftovers stand for none.
func NameOf(file string) (string, bool) {
	name, ok := strings.CutSuffix(file, ".md")
	return name, ok && file[0] != '.' && !strings.HasPrefix(file, "~$")
}

// PathIn is the path of a specialist's file in a folder.
func PathIn(dir, name string) string { return dir + "/" + name + ".md" }

// NamesIn does not follow links: a relative one may dangle while it is parked.
// A file in the folder's place holds no specialist.
func NamesIn(d *plan.Draft, dir string) (Names, error) {
	entries, err := d.List(dir)
	if errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ELOOP) {
		return nil, nil
	}
	var names Names
	for _, e := range entries {
		if name, ok := NameOf(e.Name); ok && (e.Type == 0 || e.Type == fs.ModeSymlink) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, err
}

// DisabledFiles maps each name to its files outside the live folder, ours first: the
// platform's older route parks in other folders under specialists/.
func DisabledFiles(d *plan.Draft) (map[string][]string, error) {
	entries, err := d.List(TopDir)
	if err != nil {
		return nil, err
	}
	var others []string
	for _, e := range entries {
		if dir := TopDir + "/" + e.Name; e.Type == fs.ModeDir && e.Name[0] != '.' && dir != LiveDir && dir != ParkedDir {
			others = append(others, dir)
		}
	}
	slices.Sort(others)
	found := map[string][]string{}
	for _, dir := range slices.Insert(others, 0, ParkedDir) {
		names, err := NamesIn(d, dir)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			found[name] = append(found[name], PathIn(dir, name))
		}
	}
	return found, nil
}

// StoredName returns the specialist that an entry of the store stands for.
func StoredName(entry string) (string, bool) {
	name, ok := strings.CutSuffix(entry, ".md")
	return name, ok && name != "" && !strings.Contains(entry, "/") && !strings.Contains(entry, "..")
}

// CheckName says why a name cannot be switched, or returns nil.
func CheckName(name string) error {
	_, isFile := NameOf(name + ".md")
	if _, storable := StoredName(name + ".md"); !isFile || !storable || agentsmd.CheckName(name) != nil {
		return &text.Error{
			Code: text.CodeUnknownSpecialist, Cause: fmt.Sprintf("%q cannot be a specialist's name", name),
			Cure: `give the name of its file, without a folder, a leading dot or ".."`,
		}
	}
	return nil
}
