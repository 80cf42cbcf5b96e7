package launch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/account"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/guard/effect"
	"github.com/sitedesk/sitedesk-account/internal/harness/handover"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/plugin"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
	"github.com/sitedesk/sitedesk-account/templates"
)

// maxInstructions bounds what goes into every prompt, since an agent can add files to it.
const maxInstructions = 1 << 20

// memoryDir is where Claude Code's main agent keeps its notes, beside those of its subagents.
const memoryDir = layout.ClaudeDir + "/agent-memory/main"

// readEquipment reads what the account has for its agents now. An agent can write some of these files, so they are
// read as the writer reads: through no link out of the account, or into a name that is closed to agents.
func (s *start) readEquipment(ctx context.Context) (handover.Equipment, error) {
	s.Given = &Given{Instructions: []string{}, Specialists: []string{}, Plugins: []GivenPlugin{}}
	e := handover.Equipment{Account: s.Account}
	dir, err := account.Open(s.Account, account.Options{Closed: guard.ClosedNames})
	if err != nil {
		return e, err
	}
	defer dir.Close()
	d := plan.NewDraft(s.Account, dir)
	e.Instructions = s.readInstructions(d)
	e.Specialists = s.readSpecialists(d)
	e.Memory = s.findMemory(d)
	e.Plugins, err = s.openPlugins(ctx, d)
	return e, err
}

// leaveOut warns of a file that cannot be handed over. It refuses no start: an agent could lock itself out so.
func (s *start) leaveOut(name string, err error) {
	s.warn("left out: " + text.InDir(s.Account, text.InFile(name, err)).Error())
}

// readText reports whether there is a text to hand over.
func (s *start) readText(d *plan.Draft, name string) (string, bool) {
	raw, exists, err := d.ReadOnce(name)
	var decoded string
	if err == nil {
		decoded, _, err = text.Decode(raw)
	}
	if err != nil {
		s.leaveOut(name, err)
		return "", false
	}
	return strings.ToValidUTF8(strings.ReplaceAll(decoded, "\x00", ""), "\ufffd"), exists && !text.Blank(decoded)
}

func (s *start) readInstructions(d *plan.Draft) (all []handover.Instruction) {
	names := []string{layout.SchemaFile, specialist.RoutingFile}
	folder := path.Dir(specialist.RoutingFile)
	entries, err := d.List(folder)
	if err != nil {
		s.leaveOut(folder, err)
		names = names[:1]
	}
	for _, e := range entries {
		name := path.Join(folder, e.Name)
		if path.Ext(name) == ".md" && e.Name[0] != '.' && !e.Type.IsDir() && name != specialist.RoutingFile {
			names = append(names, name)
		}
	}
	slices.Sort(names[min(2, len(names)):])
	size := 0
	for _, name := range names {
		content, ok := s.readText(d, name)
		switch {
		case !ok:
		case size+len(content) > maxInstructions:
			cause := fmt.Sprintf("with it the instructions are over %d MiB", maxInstructions>>20)
			s.leaveOut(name, &text.Error{Cause: cause, Cure: "shorten it, or move it out of " + folder})
		default:
			all = append(all, handover.Instruction{Path: name, Text: content})
			size += len(content)
		}
	}
	return all
}

func (s *start) readSpecialists(d *plan.Draft) (all []handover.Subagent) {
	names, err := specialist.NamesIn(d, specialist.LiveDir)
	if err != nil {
		s.leaveOut(specialist.LiveDir, err)
	}
	unavailable := guard.Unavailable(s.Account)
	for _, name := range names {
		if slices.Contains(unavailable, name) {
			continue
		}
		content, ok := s.readText(d, specialist.PathIn(specialist.LiveDir, name))
		if ok && !specialist.IsDocument(name, content) {
			all = append(all, handover.NewSubagent(specialist.TopDir, name, content))
		}
	}
	return all
}

// findMemory returns a folder for Claude Code's notes, if the schema opens it. Claude Code reads them
// itself, outside the sandbox, so a folder that is reached through a link or holds one will not do.
func (s *start) findMemory(d *plan.Draft) string {
	folder := path.Join(s.Account, memoryDir)
	g, err := guard.New(guard.PlaceFromEnvironment(s.Account))
	if err != nil || g.Files([]effect.Write{{Path: folder + "/MEMORY.md"}}).Blocked() {
		return ""
	}
	var disk guard.Disk
	entries, err := d.List(memoryDir)
	hasLink := slices.ContainsFunc(entries, func(e plan.Entry) bool { return e.Type == fs.ModeSymlink })
	if err != nil || hasLink || disk.Real(folder) != path.Join(disk.Real(s.Account), memoryDir) {
		s.leaveOut(memoryDir, &text.Error{Cause: "it is no plain folder, or holds a link", Cure: "remove the link"})
		return ""
	}
	return folder
}

// openPlugins returns the enabled plugins of the release that the account's text is on, and keeps them in the store.
func (s *start) openPlugins(ctx context.Context, d *plan.Draft) ([]*plugin.Parts, error) {
	releases := release.NewResolver(nil)
	record, err := releases.Cache.Record(d)
	if err != nil || record.Release == "" {
		return nil, s.cannotEquip(err)
	}
	s.Given.Release = record.Release
	root := releases.Root(d.Root())
	platform, err := releases.Load(root, record.Release)
	if err != nil {
		return nil, s.cannotEquip(err)
	}
	if !slices.ContainsFunc(platform.Plugins(), hasContent) {
		return nil, nil
	}
	enabled, err := release.AccountPlugins(d, platform)
	if err != nil {
		return nil, s.cannotEquip(err)
	}
	contents, hold, err := root.HoldPlugins(ctx, enabled)
	s.hold(hold)
	all := make([]*plugin.Parts, len(contents))
	plugin.InParallel(len(contents), func(i int) { all[i] = contents[i].Parts() })
	return all, s.cannotEquip(err)
}

func hasContent(p templates.Plugin) bool { return p.Content != "" }

// cannotEquip refuses a start without the plugins: their hooks and deny rules may be what keeps the agent in bounds.
func (s *start) cannotEquip(err error) error {
	if err == nil {
		return nil
	}
	return errors.Join(text.InDir(s.Account, err), errors.New("no agent is started without its plugins, except with --plain"))
}
