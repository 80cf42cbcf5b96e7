package harness

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
)

// Claude Code reads plugins itself. The specialists reach it as one more, which is made here: in the account's own
// folder an agent could add a hooks.json, and that would run outside the sandbox.

const claudePluginsVariable = "CLAUDE_CODE_PLUGIN_DIRS"

func (b *builder) giveClaude() error {
	b.giveClaudePlugins()
	if err := b.giveClaudeInstructions(); err != nil {
		return err
	}
	return b.giveClaudeSettings()
}

func (b *builder) giveClaudePlugins() {
	var dirs []string
	for _, s := range b.Specialists {
		b.file(specialist.PathIn(specialist.LiveDir, s.Name), s.forClaude())
	}
	if len(b.Specialists) > 0 {
		dirs = append(dirs, b.path(specialist.TopDir))
	}
	for _, p := range b.Plugins {
		dirs = append(dirs, p.Dir)
	}

	// A start inside another has that one's folders in the variable.
	listed := filepath.SplitList(os.Getenv(claudePluginsVariable))
	callers := slices.DeleteFunc(slices.Clone(listed), func(dir string) bool {
		return b.isOurs(dir) || strings.Contains(dir, "/"+layout.PluginsDir+"/")
	})
	switch {
	case b.on.Direct:
		for _, dir := range slices.Backward(dirs) {
			b.flags("--plugin-dir=" + dir)
		}
	case strings.Contains(strings.Join(dirs, ""), ":"):
		b.lose(Skills, "their path holds a colon, which "+claudePluginsVariable+" cannot")
	default:
		callers = append(dirs, callers...)
	}
	if !slices.Equal(callers, listed) {
		b.Env = append(b.Env, claudePluginsVariable+"="+strings.Join(callers, ":"))
	}
}

// forClaude writes a specialist's file with the keys that neither run a command nor widen a permission.
func (s Subagent) forClaude() string {
	var out strings.Builder
	add := func(key, value string) {
		// JSON is YAML. Claude Code ends the frontmatter at any three dashes, also inside a string.
		out.WriteString(key + ": " + strings.ReplaceAll(escapeControls(value), "--", `-\u002d`) + "\n")
	}
	add("name", jsonedit.Marshal(s.Name))
	add("description", jsonedit.Marshal(s.description()))
	for _, key := range []string{"tools", "disallowedTools", "skills"} {
		if items, given := s.front.List(key); given {
			add(key, jsonedit.Marshal(append([]string{}, items...)))
		}
	}
	for _, key := range []string{"model", "effort", "maxTurns", "background", "memory", "color"} {
		value, _, _ := strings.Cut(s.front.Value(key), " #")
		_, err := strconv.ParseUint(value, 10, 32)
		if err != nil && value != "true" && value != "false" {
			value = jsonedit.Marshal(value)
		}
		if value != `""` {
			add(key, value)
		}
	}
	return "---\n" + out.String() + "---\n" + s.prompt
}

// escapeControls escapes the control characters that JSON allows in a string, and YAML and TOML do not.
func escapeControls(encoded string) string {
	var out strings.Builder
	for _, r := range encoded {
		if 0x7f <= r && r < 0xa0 || r == 0xfeff || r == 0xfffe || r == 0xffff {
			out.WriteString(`\u` + strconv.FormatInt(int64(r)+0x10000, 16)[1:])
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// claudeReadsHome reports whether this start reads the user's settings and rules.
func (b *builder) claudeReadsHome() bool {
	sources := b.on.values("--setting-sources")
	return !b.on.Direct || len(sources) == 0 || strings.Contains(sources[len(sources)-1], "user")
}

// giveClaudeInstructions prefers a rule in the home, which subagents are given too.
func (b *builder) giveClaudeInstructions() error {
	instructions := b.instructions()
	if instructions == "" {
		b.linkInHome(claudeRule, "")
		return nil
	}
	const flag = "--append-system-prompt"
	switch {
	case b.claudeReadsHome() && b.linkInHome(claudeRule, b.path("CLAUDE.md")):
		b.file("CLAUDE.md", instructions)
		return nil
	case !b.on.Direct:
		b.lack(Instructions, "", whyClaudeIndirect)
		return nil
	}
	// Claude Code keeps only the last of these flags, so the caller's text joins ours.
	if callers := b.on.values(flag); len(callers) > 0 {
		instructions += "\n" + callers[len(callers)-1]
	}
	if names := b.on.values(flag + "-file"); len(names) > 0 {
		callers, err := readCallersFile(names[len(names)-1])
		if err != nil {
			return err
		}
		instructions += "\n" + callers
	}
	b.replaceFlags(flag+"-file="+b.file("CLAUDE.md", instructions), flag, flag+"-file")
	return nil
}

// replaceFlags puts a flag in the place of each of the caller's that it has absorbed, or else adds it. To remove
// theirs would not do: a flag before it that takes any number of values would take the prompt too.
func (b *builder) replaceFlags(with string, absorbed ...string) {
	options := Start{Args: b.Args}.options()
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
		b.flags(with)
	}
}

func readCallersFile(name string) (string, error) {
	raw, err := os.ReadFile(name) // It may be a pipe.
	if err != nil {
		return "", text.WithCode(text.CodeUsage, fileio.Fault(name, "read", err))
	}
	return string(raw), nil
}
