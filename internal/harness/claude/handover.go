package claude

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/guard/hook"
	"github.com/sitedesk/sitedesk-account/internal/harness/cmdline"
	"github.com/sitedesk/sitedesk-account/internal/harness/handover"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
)

// Claude Code reads plugins itself. The specialists reach it as one more, which is made here: in the account's own
// folder an agent could add a hooks.json, and that would run outside the sandbox.

const pluginsVariable = "CLAUDE_CODE_PLUGIN_DIRS"

// Give adds to a hand-over what this harness gets.
func Give(b *handover.Builder) error {
	givePlugins(b)
	if err := giveInstructions(b); err != nil {
		return err
	}
	return giveSettings(b)
}

func givePlugins(b *handover.Builder) {
	var dirs []string
	for _, s := range b.Specialists {
		b.AddFile(specialist.PathIn(specialist.LiveDir, s.Name), definition(s))
	}
	if len(b.Specialists) > 0 {
		dirs = append(dirs, b.Path(specialist.TopDir))
	}
	for _, p := range b.Plugins {
		dirs = append(dirs, p.Dir)
	}

	// A start inside another has that one's folders in the variable.
	listed := filepath.SplitList(os.Getenv(pluginsVariable))
	callers := slices.DeleteFunc(slices.Clone(listed), func(dir string) bool {
		return b.IsOurs(dir) || strings.Contains(dir, "/"+layout.PluginsDir+"/")
	})
	switch {
	case b.On.Direct:
		for _, dir := range slices.Backward(dirs) {
			b.AddFlags("--plugin-dir=" + dir)
		}
	case strings.Contains(strings.Join(dirs, ""), ":"):
		b.Lose(handover.Skills, "their path holds a colon, which "+pluginsVariable+" cannot")
	default:
		callers = append(dirs, callers...)
	}
	if !slices.Equal(callers, listed) {
		b.Env = append(b.Env, pluginsVariable+"="+strings.Join(callers, ":"))
	}
}

// definition writes a specialist's file with the keys that neither run a command nor widen a permission.
func definition(s handover.Subagent) string {
	var out strings.Builder
	add := func(key, value string) {
		// JSON is YAML. Claude Code ends the frontmatter at any three dashes, also inside a string.
		out.WriteString(key + ": " + strings.ReplaceAll(handover.EscapeControls(value), "--", `-\u002d`) + "\n")
	}
	add("name", jsonedit.Marshal(s.Name))
	add("description", jsonedit.Marshal(s.Description()))
	for _, key := range []string{"tools", "disallowedTools", "skills"} {
		if items, given := s.Frontmatter.List(key); given {
			add(key, jsonedit.Marshal(append([]string{}, items...)))
		}
	}
	for _, key := range []string{"model", "effort", "maxTurns", "background", "memory", "color"} {
		value, _, _ := strings.Cut(s.Frontmatter.Value(key), " #")
		_, err := strconv.ParseUint(value, 10, 32)
		if err != nil && value != "true" && value != "false" {
			value = jsonedit.Marshal(value)
		}
		if value != `""` {
			add(key, value)
		}
	}
	return "---\n" + out.String() + "---\n" + s.Prompt
}

// readsHome reports whether this start reads the user's settings and rules.
func readsHome(b *handover.Builder) bool {
	sources := b.On.Values("--setting-sources")
	return !b.On.Direct || len(sources) == 0 || strings.Contains(sources[len(sources)-1], "user")
}

// giveInstructions prefers a rule in the home, which subagents are given too.
func giveInstructions(b *handover.Builder) error {
	instructions := b.JoinInstructions()
	if instructions == "" {
		b.LinkInHome(ruleLink, "")
		return nil
	}
	const flag = "--append-system-prompt"
	switch {
	case readsHome(b) && b.LinkInHome(ruleLink, b.Path("CLAUDE.md")):
		b.AddFile("CLAUDE.md", instructions)
		return nil
	case !b.On.Direct:
		b.Lack(handover.Instructions, "", whyClaudeIndirect)
		return nil
	}
	// Claude Code keeps only the last of these flags, so the caller's text joins ours.
	if callers := b.On.Values(flag); len(callers) > 0 {
		instructions += "\n" + callers[len(callers)-1]
	}
	if names := b.On.Values(flag + "-file"); len(names) > 0 {
		callers, err := readCallersFile(names[len(names)-1])
		if err != nil {
			return err
		}
		instructions += "\n" + callers
	}
	replaceFlags(b, flag+"-file="+b.AddFile("CLAUDE.md", instructions), flag, flag+"-file")
	return nil
}

// replaceFlags puts a flag in the place of each of the caller's that it has absorbed, or else adds it. To remove
// theirs would not do: a flag before it that takes any number of values would take the prompt too.
func replaceFlags(b *handover.Builder, with string, absorbed ...string) {
	options := cmdline.Start{Args: b.Args}.Options()
	var args []string
	for i := 0; i < len(options); i++ {
		name, _, hasValue := strings.Cut(options[i], "=")
		if !slices.Contains(absorbed, name) {
			args = append(args, options[i])
			continue
		}
		args = append(args, with)
		if !hasValue {
			i++
		}
	}
	b.Args = append(args, b.Args[len(options):]...)
	if !slices.Contains(args, with) {
		b.AddFlags(with)
	}
}

func readCallersFile(name string) (string, error) {
	raw, err := os.ReadFile(name) // It may be a pipe.
	if err != nil {
		return "", text.WithCode(text.CodeUsage, fileio.Fault(name, "read", err))
	}
	return string(raw), nil
}

// whyClaudeIndirect is a reason that hooks status and run --dry-run share.
const whyClaudeIndirect = "outside isolation, a Claude Code that another program starts gets only the plugins and specialists"

// Absences lists what no start is given, or only some are.
func Absences() []handover.Absence {
	return []handover.Absence{
		{Harness: hook.Claude, Part: handover.Instructions, Why: whyClaudeIndirect},
	}
}

var ruleLink = handover.HomeLink{Harness: hook.Claude, Name: "rules/sitedesk-account.md"}

// Links lists the links that a hand-over may put in the home.
func Links() []handover.HomeLink { return []handover.HomeLink{ruleLink} }
