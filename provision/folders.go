package provision

import (
	"errors"
	"io/fs"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// refuseRoot keeps a slip from turning the directory of all accounts into one,
// whose schema would then govern every agent below it.
func refuseRoot(d *plan.Draft) error {
	if d.IsAccount() {
		return nil
	}
	entries, err := d.List(".")
	for _, e := range entries {
		if e.Name[0] == '.' {
			continue
		}
		for _, file := range [...]string{layout.AccountFile, layout.SchemaFile} {
			if _, exists, err := d.Type(e.Name + "/" + file); exists && err == nil {
				return &text.Error{
					File: d.Dir, Cause: "it is a root: it holds the account " + text.Printable(e.Name),
					Cure: "name a directory inside it, or use upgrade for all its accounts",
				}
			}
		}
	}
	return err
}

func planFolders(d *plan.Draft) error {
	return errors.Join(d.Mkdir("secrets", plan.PrivateDirMode, "layout"), planGit(d))
}

// planGit writes the least that git takes for an empty repository. HEAD comes
// last and marks it complete; a .git that is a file points to one elsewhere.
func planGit(d *plan.Draft) error {
	const why, head = "git", ".git/HEAD"
	if typ, exists, err := d.Type(".git"); err != nil || (exists && typ != fs.ModeDir) {
		return err
	}
	if _, exists, err := d.Type(head); err != nil || exists {
		return err
	}
	for _, dir := range [...]string{".git/objects", ".git/refs/heads", ".git/refs/tags"} {
		if err := d.Mkdir(dir, plan.DirMode, why); err != nil {
			return err
		}
	}
	for _, file := range [...]plan.Put{
		{Path: ".git/config", Data: "[core]\n\trepositoryformatversion = 0\n\tfilemode = true\n\tbare = false\n"},
		// An agent's "git add -A" must not commit credentials, nor its "git clean" erase the history.
		{Path: ".git/info/exclude", Data: "/secrets/\n/" + layout.StateDir + "/\n"},
		{Path: head, Data: "ref: refs/heads/main\n"},
	} {
		if _, exists, _ := d.Type(file.Path); !exists {
			file.Why = why
			if err := d.Write(file); err != nil {
				return err
			}
		}
	}
	return nil
}
