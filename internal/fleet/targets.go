package fleet

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/account"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// Targets are the directories of a run, in the order of its report.
type Targets struct {
	root        string            // empty when the accounts were named one by one
	names       []string          // in root, or absolute paths
	aliases     map[string]string // from a link's name to the main name
	stagingDirs []string
	isSubset    bool // one of several runs over the root
	selector    Selector
	undecided   map[string]error // why the selector could not judge a name
}

// lostAndFound is in a root that is a file system of its own. Only root may open it.
const lostAndFound = "lost+found"

// Dirs names accounts one by one. Each runs once, in name order.
func Dirs(dirs ...string) (Targets, error) {
	var t Targets
	for _, dir := range dirs {
		if dir == "" {
			return t, usage("the account's path is empty; name its directory")
		}
		abs, err := filepath.Abs(dir)
		if err != nil {
			return t, err
		}
		t.names = append(t.names, abs)
	}
	slices.SortFunc(t.names, func(a, b string) int {
		return strings.Compare(filepath.Base(a)+"\x00"+a, filepath.Base(b)+"\x00"+b)
	})
	t.names = slices.Compact(t.names)
	return t, nil
}

// Root lists what may be an account under a root, and that the selector chooses.
// Whether a directory is one is seen when its turn comes, from files that are
// read then anyway.
func Root(root string, selector Selector) (Targets, error) {
	if root == "" {
		return Targets{}, usage("the root's path is empty; name the directory that holds the accounts")
	}
	abs, err := filepath.Abs(root)
	if err = cmp.Or(err, selector.Check()); err != nil {
		return Targets{}, err
	}
	t, err := everyDirectory(abs)
	if err != nil {
		return Targets{}, err
	}
	if err := t.checkPatterns(selector); err != nil {
		return Targets{}, err
	}
	t.choose(selector)
	return t, nil
}

// Newcomers lists the root again, and returns what the selector chooses now beside these directories.
func (t Targets) Newcomers(known []string) (Targets, error) {
	now, err := everyDirectory(t.root)
	if err != nil {
		return Targets{}, err
	}
	isKnown := setOf(known)
	now.names = slices.DeleteFunc(now.names, func(name string) bool { return isKnown[t.pathOf(now.mainName(name))] })
	now.choose(t.selector)
	return now, nil
}

// everyDirectory lists a root, which is given by its absolute path.
func everyDirectory(root string) (Targets, error) {
	entries, err := listRoot(root)
	if err != nil {
		return Targets{}, err
	}
	t := Targets{root: root, names: make([]string, 0, len(entries))}
	var links []string
	for _, e := range entries {
		switch {
		case account.IsStagingDir(e.Name):
			t.stagingDirs = append(t.stagingDirs, e.Name)
		case e.Name[0] == '.' || (e.Type != fs.ModeDir && e.Type != fs.ModeSymlink):
		case e.Type == fs.ModeSymlink:
			links = append(links, e.Name)
		default:
			t.names = append(t.names, e.Name)
		}
	}
	slices.Sort(t.names)
	t.addLinks(links)
	return t, nil
}

// mainName is the name under which a directory with several names is run.
func (t Targets) mainName(name string) string { return cmp.Or(t.aliases[name], name) }

func listRoot(root string) ([]plan.Entry, error) {
	dir, err := account.Open(root, account.Options{Plain: true})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, &text.Error{
			File:  root,
			Code:  text.CodeNoAccounts,
			Cause: "there is no such directory",
			Cure:  "name the directory that holds the accounts",
			Err:   err,
		}
	}
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.List(".")
}

// addLinks notes a second name for an account as an alias. Run under both, the
// account would have its hooks renamed back and forth on every pass.
func (t *Targets) addLinks(links []string) {
	if len(links) == 0 {
		return
	}
	slices.Sort(links)
	root, _ := filepath.EvalSymlinks(t.root)
	direct, first := t.names, map[string]string{}
	t.aliases = map[string]string{}
	for _, name := range links {
		to, err := filepath.EvalSymlinks(filepath.Join(t.root, name))
		if errors.Is(err, fs.ErrPermission) {
			t.names = append(t.names, name) // to be reported as failed
		}
		if info, err := os.Stat(to); err != nil || !info.IsDir() {
			continue
		}
		if _, listed := slices.BinarySearch(direct, filepath.Base(to)); listed && filepath.Dir(to) == root {
			first[to] = filepath.Base(to)
		}
		if first[to] != "" {
			t.aliases[name] = first[to]
		} else {
			first[to] = name
		}
		t.names = append(t.names, name)
	}
	slices.Sort(t.names)
}

// Len is the number of directories, of which some under a root may be no accounts.
func (t Targets) Len() int { return len(t.names) }

func (t Targets) pathOf(name string) string {
	if t.root == "" {
		return name
	}
	return strings.TrimSuffix(t.root, "/") + "/" + name
}

// Root is the directory that was listed, or "" if the accounts were named one by one.
func (t Targets) Root() string { return t.root }

// Dirs returns the directories that a run would report, in its order, without
// second names. It is an error if there is none.
func (t Targets) Dirs() (dirs []string, err error) {
	for _, name := range t.names {
		if t.isAccount(name, name != lostAndFound) && t.aliases[name] == "" {
			dirs = append(dirs, t.pathOf(name))
		}
	}
	if len(dirs) == 0 {
		return nil, t.noAccounts()
	}
	return dirs, nil
}

// isAccount returns ifClosed for a directory that cannot be opened.
func (t Targets) isAccount(name string, ifClosed bool) bool {
	is := ifClosed
	t.inspect(name, func(d *plan.Draft) { is = t.root == "" || d.IsAccount() })
	return is
}

func (t Targets) mayBeAccount(name string) bool { return t.isAccount(name, true) }

// Subset returns the targets among these directories, with their second names.
func (t Targets) Subset(dirs []string) Targets {
	wanted := setOf(dirs)
	t.isSubset = true
	t.names = slices.DeleteFunc(slices.Clone(t.names), func(name string) bool { return !wanted[t.pathOf(t.mainName(name))] })
	return t
}

func setOf(dirs []string) map[string]bool {
	set := make(map[string]bool, len(dirs))
	for _, dir := range dirs {
		set[dir] = true
	}
	return set
}

// removeStagingDirs removes what killed provisions left. One that is still being
// built is locked, and one that cannot be removed is left.
func (t Targets) removeStagingDirs(ctx context.Context) {
	for _, name := range t.stagingDirs {
		_ = account.RemoveStagingDir(ctx, filepath.Join(t.root, name), 0)
	}
}

func (t Targets) noAccounts() error {
	fault := &text.Error{
		File: t.root, Code: text.CodeNoAccounts, Cause: "it holds no account (a directory with account.json or SCHEMA.md)",
		Cure: "name the directory that holds the accounts, or create one with provision",
	}
	if t.selector.Narrows() {
		fault.Cause = "it holds no account that is chosen by " + strings.Join(t.selector.Flags(), " and ")
		fault.Cure = "status --all --wide lists the accounts"
	} else if len(t.selector.Exclude) > 0 {
		fault.Cause, fault.Cure = "it holds no account that --exclude leaves in", "narrow the pattern"
	}
	if _, err := os.Lstat(filepath.Join(t.root, layout.AccountFile)); err == nil {
		fault.Cause, fault.Cure = "it is an account and holds no account", "name the directory above it"
	}
	return fault
}

// Roots lists the directories that hold the targets.
func (t Targets) Roots() []string {
	if t.root != "" {
		return []string{t.root}
	}
	var roots []string
	for _, dir := range t.names {
		roots = append(roots, filepath.Dir(dir))
	}
	slices.Sort(roots)
	return slices.Compact(roots)
}
