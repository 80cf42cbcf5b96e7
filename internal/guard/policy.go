package guard

import (
	"errors"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// Policy is what an agent may write in one account, as its SCHEMA.md says. The
// rules for file tools, shell commands and links all ask it, and so does the sandbox.
type Policy struct {
	doc  *schema.Doc
	file string
}

// ReadPolicy reads the account at dir. Without a SCHEMA.md, the policy denies nothing.
func ReadPolicy(dir string) (Policy, error) {
	p := Policy{file: dir + "/" + layout.SchemaFile}
	raw, err := fileio.ReadFile(p.file)
	if absent(err) {
		err = nil
		if new(Disk).has(p.file) {
			err = errors.New("it is a link to nothing")
		}
	}
	if err == nil {
		p.doc, err = schema.Parse(raw)
	}
	return p, err
}

// NewPolicy is the policy of a schema that is parsed already.
func NewPolicy(doc *schema.Doc) Policy { return Policy{doc: doc} }

// ClosedNames lists the denied and declared names of a schema, and none if it does not parse.
func ClosedNames(raw string) []string {
	doc, err := schema.Parse(raw)
	if err != nil {
		return nil
	}
	return NewPolicy(doc).names(schema.Denied, schema.Declared)
}

// Names lists the allowed, denied and declared names. A name may come twice.
func (p Policy) Names() []string { return p.names(schema.Allowed, schema.Denied, schema.Declared) }

func (p Policy) names(kinds ...schema.FenceKind) (names []string) {
	for _, kind := range kinds {
		for _, row := range p.doc.Rows(kind) {
			names = append(names, row.Name)
		}
	}
	return names
}

// Allowed lists the rows of the allowed fence. Folder is also set for a name
// that a region lists as a folder.
func (p Policy) Allowed() []schema.Row {
	rows := slices.Clone(p.doc.Rows(schema.Allowed))
	folders := map[string]bool{}
	for _, e := range slices.Concat(p.doc.Listed(schema.OwnedDirs), p.doc.Listed(schema.Buckets)) {
		folders[e.Name] = true
	}
	for i, row := range rows {
		rows[i].Folder = row.Folder || folders[row.Name]
	}
	return rows
}

// Limited reports whether only the names that the schema lists may be at the top level.
func (p Policy) Limited() bool { return len(p.doc.Rows(schema.Allowed)) > 0 }

// Write decides for a path from the account by the first three rules, which need
// no look at the disk: top-level, account-machinery and declared-file.
func (p Policy) Write(rel string) Decision {
	d, first := p.closed(rel), firstSegment(rel)
	row, allowed := p.doc.Find(schema.Allowed, first)
	_, declared := p.doc.Find(schema.Declared, first)
	switch grant, granted := p.grantFor(rel); {
	case granted && grant.Refused == "", first == layout.HomesDir && (d.Blocked() || within(rel, layout.ShellHome)):
		return d
	case !allowed && !declared && p.Limited():
		fence := slices.IndexFunc(p.doc.Fences, func(f schema.Fence) bool { return f.Kind == schema.Allowed })
		return d.block(TopLevel, p.doc.Fences[fence].Line, first+" is not a top-level entry of this account"+grant.refusal(),
			"Put the file under one of these: "+p.WorkFolders()+". If none fits, ask the operator.")
	case d.Blocked():
		return d
	case allowed:
		return d.allow(row.Line, first+" is an allowed top-level entry")
	}
	return d.allow(0, "the schema lists no allowed entries, so it limits none")
}

// Remove is Write without the top-level rule: deleting a name that is not allowed
// is permitted. So is deleting a lock that a killed git left, as git itself advises.
func (p Policy) Remove(rel string) Decision {
	if firstSegment(rel) == layout.GitDir && strings.HasSuffix(rel, ".lock") {
		return Decision{Path: rel, Schema: p.file, Rule: "a stale lock of git's may be removed"}
	}
	return p.closed(rel)
}

// AskOperator is the cure for a path that only the operator may change.
const AskOperator = "Leave it as it is, and ask the operator if it has to change."

// closed applies the denied and declared fences, and the exceptions to them.
func (p Policy) closed(rel string) Decision {
	d, first := Decision{Path: rel, Schema: p.file}, firstSegment(rel)
	grant, granted := p.grantFor(rel)
	if granted && grant.Refused == "" {
		return d.allow(grant.Line, "agents may write "+grant.Path+because(grant.Why))
	}
	if row, ok := p.doc.Find(schema.Denied, first); ok {
		cure := AskOperator
		if strings.HasPrefix(rel, layout.ClaudeDir+"/agent-settings.") {
			cure = "Change a setting with \"" + Program + " settings set KEY VALUE\"; \"" + Program +
				" settings list\" shows the keys."
		}
		return d.block(AccountMachinery, row.Line, "no agent may write "+first+because(row.Value)+grant.refusal(), cure)
	}
	if row, ok := p.doc.Find(schema.Denied, layout.ClaudeDir); ok && first == layout.WorktreeFile {
		return d.block(AccountMachinery, row.Line,
			"no agent may write "+first+": it brings the hooks in "+row.Name+" to each worktree"+grant.refusal(),
			AskOperator)
	}
	if row, ok := p.doc.Find(schema.Denied, layout.ClaudeDir); ok && first == layout.HomesDir && !within(rel, layout.ShellHome) {
		return d.block(AccountMachinery, row.Line,
			"no agent may write "+layout.HarnessHome+": it holds the harness's settings, as "+row.Name+" does"+grant.refusal(),
			AskOperator)
	}
	if row, ok := p.doc.Find(schema.Declared, first); ok {
		owner, cure := "the "+row.Value+" plugin", "Change it through that plugin's own tools."
		if row.Value == "" {
			owner = "a plugin"
		}
		if first == layout.StoreFile {
			cure = askOperatorToSwitch
		}
		return d.block(DeclaredFile, row.Line, first+" belongs to "+owner+grant.refusal(), cure)
	}
	return d.allow(0, "no rule keeps it")
}

func because(why string) string {
	if why == "" {
		return ""
	}
	return ": " + strings.TrimSuffix(why, ".")
}

// isStray reports whether a top-level name has no place in the account.
func (p Policy) isStray(name string) bool {
	return name != layout.WorktreeFile && p.Write(name).Reason == TopLevel && !p.closed(name).Blocked() &&
		!slices.Contains(p.GrantedNames(), name)
}

// Shell is Write for a shell command, which may also store a credential in secrets/.
func (p Policy) Shell(rel string) Decision {
	d := p.Write(rel)
	if d.Reason == AccountMachinery && firstSegment(rel) == layout.SecretsDir {
		return d.allow(d.Line, "a shell command may store a credential in "+layout.SecretsDir)
	}
	return d
}

// WorkFolders lists, for advice, the first folders that an agent may write under.
// It leaves out the two that hold the agents' own instructions.
func (p Policy) WorkFolders() string {
	const most = 40
	denied, declared := p.doc.Lookup(schema.Denied), p.doc.Lookup(schema.Declared)
	names := slices.DeleteFunc(p.names(schema.Allowed), func(name string) bool {
		return denied(name) || declared(name) || strings.Contains(name, ".") || name == "agents" || name == "specialists"
	})
	if len(names) == 0 {
		return "the entries that " + layout.SchemaFile + " allows"
	}
	return strings.Join(names[:min(len(names), most)], ", ")
}
