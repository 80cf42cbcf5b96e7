package guard

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/guard/effect"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// fileRules are the five account rules, in their order.
func (g *Guard) fileRules(a *account, rel string, w effect.Write) Verdict {
	v := a.verdict(rel)
	doc, err := a.rules(&g.disk)
	if err != nil {
		return failureAt(v.Path, err)
	}
	if rel == "" {
		return v.allow(0, "it is the account's own directory")
	}
	// Clearing a stray away is always welcome.
	first, creates := firstSegment(rel), w.Op != effect.Remove
	allowed, isAllowed := doc.Find(schema.Allowed, first)
	declared, isDeclared := doc.Find(schema.Declared, first)
	if rows := doc.Rows(schema.Allowed); creates && !isAllowed && !isDeclared && len(rows) > 0 {
		return v.block(TopLevel, fenceLine(doc, schema.Allowed), first+" is not a top-level entry of this account",
			"Put the file under one of these: "+openNames(doc)+". If none fits, ask the operator.")
	}
	if row, ok := doc.Find(schema.Denied, first); ok {
		return v.denied(row)
	}
	if isDeclared {
		owner := "the " + declared.Value + " plugin"
		if declared.Value == "" {
			owner = "a plugin"
		}
		return v.block(DeclaredFile, declared.Line, first+" belongs to "+owner, "Change it through that plugin's own tools.")
	}
	if !creates {
		return v.allow(0, "no rule keeps it")
	}
	row, _ := doc.Find(schema.MaxDepth, first)
	if depth := row.Depth(); depth > 0 && strings.Count(rel, "/") >= depth && !g.disk.has(path.Dir(a.dir+"/"+rel)+"/.") {
		return v.block(OverDeep, row.Line, "a path under "+first+" may have at most "+strconv.Itoa(depth)+" segments, and this one needs a new, deeper folder",
			"Write "+a.prefix+shortened(rel, depth)+" instead, or use a folder that exists.")
	}
	if name, fault := g.newBadSegment(a.dir, rel); fault != "" {
		return v.block(BadName, 0, "the new name \""+name+"\" "+fault, "Choose a plain name, and spell out any variable or ~ in the path.")
	}
	if !isAllowed {
		return v.allow(0, "the schema lists no allowed entries, so it limits none")
	}
	return v.allow(allowed.Line, first+" is an allowed top-level entry")
}

func (a *account) verdict(rel string) Verdict {
	return Verdict{Path: path.Clean(a.prefix + rel), Schema: a.schemaPath()}
}

func (v Verdict) allow(line int, rule string) Verdict {
	v.Line, v.Rule = line, rule
	return v
}

func (v Verdict) block(reason Reason, line int, rule, cure string) Verdict {
	v.Reason, v.Line, v.Rule, v.Cure = reason, line, rule, cure
	return v
}

func (v Verdict) denied(row schema.Row) Verdict {
	rule := "no agent may write " + row.Name
	if row.Value != "" {
		rule += ": " + strings.TrimSuffix(row.Value, ".")
	}
	return v.block(AccountMachinery, row.Line, rule, "Leave it as it is, and ask the operator if it has to change.")
}

func fenceLine(doc *schema.Doc, kind schema.FenceKind) int {
	return doc.Fences[slices.IndexFunc(doc.Fences, func(f schema.Fence) bool { return f.Kind == kind })].Line
}

// openNames lists the first entries that an agent may write under.
func openNames(doc *schema.Doc) string {
	const most = 40
	denied, declared := doc.Lookup(schema.Denied), doc.Lookup(schema.Declared)
	var names []string
	for _, r := range doc.Rows(schema.Allowed) {
		if len(names) < most && !denied(r.Name) && !declared(r.Name) && !strings.Contains(r.Name, ".") {
			names = append(names, r.Name)
		}
	}
	if names == nil {
		return "the entries that " + layout.SchemaFile + " allows"
	}
	return strings.Join(names, ", ")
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
