package guard

import (
	"cmp"
	"path"
	"strconv"
	"strings"
	"unicode"

	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/guard/effect"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
)

// rules decide a write at rel, which is "" for the account's own directory.
type rules func(a *account, rel string, w effect.Write) Decision

// fileRules are the rules for a file tool.
func (g *Guard) fileRules(a *account, rel string, w effect.Write) Decision {
	d := g.schemaRules(a, rel, w)
	if d.Blocked() {
		return d
	}
	if g.confinement.Sandboxed {
		d = cmp.Or(g.decideLinkTarget(a, rel), d)
	}
	return cmp.Or(g.decideSpecialistFile(a, rel, w), d)
}

// schemaRules are the five rules of the schema, in their order.
func (g *Guard) schemaRules(a *account, rel string, w effect.Write) Decision {
	p, err := a.policy()
	switch {
	case err != nil:
		return failureAt(rel, err)
	case rel == "":
		return Decision{Schema: p.file, Rule: "it is the account's own directory"}
	case w.Op == effect.Remove:
		return p.Remove(rel)
	}
	d := p.Write(rel)
	if d.Blocked() {
		return d
	}
	row, _ := p.doc.Find(schema.MaxDepth, firstSegment(rel))
	if depth := row.Depth(); depth > 0 && strings.Count(rel, "/") >= depth && !g.disk.has(path.Dir(a.dir+"/"+rel)+"/.") {
		return d.block(OverDeep, row.Line,
			"a path under "+row.Name+" may have at most "+strconv.Itoa(depth)+" segments, and this one needs a new, deeper folder",
			"Write "+a.prefix+shortened(rel, depth)+" instead, or use a folder that exists.")
	}
	if name, fault := g.newBadSegment(a.dir, rel); fault != "" {
		return d.block(BadName, 0, "the new name \""+name+"\" "+fault,
			"Choose a plain name, and spell out any variable or ~ in the path.")
	}
	return d
}

// shellRules keep a command from the denied and declared names. New top-level
// names are left to the check after it, which sees what really appeared.
func (g *Guard) shellRules(a *account, rel string, w effect.Write) Decision {
	open := Decision{Path: rel, Schema: a.dir + "/" + layout.SchemaFile}
	if rel == "" && !w.Tree {
		return open
	}
	p, err := a.policy()
	if err != nil {
		return failureAt(rel, err)
	}
	switch first := firstSegment(rel); {
	case rel == "":
		return cmp.Or(g.wholeAccount(a, p, w), open)
	case first == layout.SecretsDir && !w.Ignored && w.Op == effect.Remove:
		return p.removeSecret(rel)
	case first == layout.SecretsDir && !w.Ignored:
		return open
	case w.Ignored && (first == specialist.TopDir || rel == "agents" || rel == "agents/admin") && len(p.names(schema.Denied)) > 0:
		return open.block(AccountMachinery, 0,
			"git ignores the files that this account's agents are made of, and the command would take them",
			ignoredCure)
	case first == layout.StoreFile: // an older schema does not declare it, and does not allow it either
		return p.Write(rel)
	case w.Op == effect.Remove:
		return cmp.Or(g.decideSpecialistFile(a, rel, w), p.Remove(rel))
	}
	return cmp.Or(g.decideSpecialistFile(a, rel, w), p.closed(rel))
}

// removeSecret is Remove with the reason why a shell, which may write there, may not remove.
func (p Policy) removeSecret(rel string) Decision {
	d := p.Remove(rel)
	if d.Blocked() {
		d.Rule = "a command may create and write files in " + layout.SecretsDir + ", and remove or move none: no history holds them"
		d.Cure = "Write the new value over the old one, or ask the operator."
	}
	return d
}

const ignoredCure = "Leave out -x, -X and --all, which take the files that git ignores, or name a folder of your own work."

// wholeAccount blocks a write to all of an account, if a closed name exists in it.
func (g *Guard) wholeAccount(a *account, p Policy, w effect.Write) Decision {
	for _, name := range p.names(schema.Denied, schema.Declared) {
		d := p.closed(name)
		if name == layout.SecretsDir && w.Op != effect.Remove || !d.Blocked() || !g.disk.has(a.dir+"/"+name) {
			continue
		}
		d.Rule = "the command takes in the whole account, and " + d.Rule
		if w.Ignored {
			d.Cure = ignoredCure
		}
		return d
	}
	return Decision{}
}

// shortened drops the folders that take a path past depth.
func shortened(rel string, depth int) string {
	segments := strings.SplitN(rel, "/", max(depth, 2))
	return strings.Join(segments[:len(segments)-1], "/") + "/" + path.Base(rel)
}

// newBadSegment finds a badly named segment that the write would create. Only
// the last such needs a look at the disk: if it exists, so do those before it.
func (g *Guard) newBadSegment(dir, rel string) (name, fault string) {
	for end := len(rel); end > 0; {
		start := strings.LastIndexByte(rel[:end], '/') + 1
		if fault := nameFault(rel[start:end]); fault != "" {
			if g.disk.has(dir + "/" + rel[:end]) {
				break
			}
			return rel[start:end], fault
		}
		end = start - 1
	}
	return "", ""
}

// nameFault says what is wrong with a name, or "".
func nameFault(name string) string {
	switch {
	case text.HasControl(name):
		return "holds a control character or bytes that are not UTF-8"
	case strings.Contains(name, `\`):
		return "holds a backslash"
	case strings.Contains(name, "${"):
		return "holds a variable that was not expanded"
	case name == "~":
		return "is a ~ that was not expanded"
	case strings.TrimFunc(name, unicode.IsSpace) != name:
		return "starts or ends with a space"
	}
	return ""
}
