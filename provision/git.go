package provision

import (
	"io/fs"

	"github.com/sitedesk/sitedesk-account/internal/format/gitignore"
	"github.com/sitedesk/sitedesk-account/internal/harness"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
)

const (
	whyGit  = "git"
	gitHead = layout.GitDir + "/HEAD"
)

// planGit writes the least that git takes for an empty repository. HEAD comes
// last and marks it complete; a .git that is a file points to one elsewhere.
func planGit(d *plan.Draft) error {
	if typ, exists, err := d.Type(layout.GitDir); err != nil || (exists && typ != fs.ModeDir) {
		return err
	}
	if _, exists, err := d.Type(gitHead); err != nil || exists {
		planIgnores(d)
		return err
	}
	for _, dir := range [...]string{".git/objects", ".git/refs/heads", ".git/refs/tags"} {
		if err := d.Mkdir(dir, plan.DirMode, whyGit); err != nil {
			return err
		}
	}
	if _, exists, _ := d.Type(".git/config"); !exists {
		config := "[core]\n\trepositoryformatversion = 0\n\tfilemode = true\n\tbare = false\n"
		if err := d.Write(plan.Put{Path: ".git/config", Data: config, Why: whyGit}); err != nil {
			return err
		}
	}
	if err := addIgnores(d); err != nil {
		return err
	}
	return d.Write(plan.Put{Path: gitHead, Data: "ref: refs/heads/main\n", Why: whyGit})
}

// planIgnores has the account's repository, if it has one, ignore what this tool
// manages.
func planIgnores(d *plan.Draft) {
	if _, exists, err := d.Type(gitHead); !exists || err != nil {
		return
	}
	d.DoWithout(addIgnores(d), `git does not ignore the managed files, so "git clean" would erase them`)
}

// addIgnores keeps an agent's "git add -A" from committing credentials, and its
// "git clean" or "git stash -u" from erasing the account. The reconcile that follows
// adds the names that the schema closes. A worktree lacks what is ignored, so Claude
// Code is told to copy the hooks there.
func addIgnores(d *plan.Draft) error {
	d.DoWithout(harness.IncludeInWorktrees(d), `"claude -w" would run without the guard`)
	old, _, err := d.Read(layout.GitExcludeFile)
	if err != nil {
		return err
	}
	var patterns []string
	for _, path := range [...]string{
		layout.SecretsDir + "/", layout.ClaudeDir, layout.SchemaFile, layout.AccountFile, layout.WorktreeFile,
		specialist.StoreFile, specialist.RoutingFile, specialist.LiveDir, specialist.ParkedDir,
	} {
		patterns = append(patterns, gitignore.Pattern(path))
	}
	return d.Write(plan.Put{Path: layout.GitExcludeFile, Data: gitignore.Add(old, patterns), Why: whyGit})
}
