package hook

import (
	"bufio"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/guard/sandbox"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// Claude Code loads the skills in a subfolder's .claude/skills once its agent touches a
// file there, and runs the hooks of one that is invoked outside the sandbox. An agent can
// write such a skill, and can change or remove the file after it has been loaded. So the
// guard goes by the transcript, and lets no such skill be invoked, with hooks or without.

// decideSkill decides on invoking a skill. A typed name may also be one of Claude Code's own commands.
func (r *response) decideSkill(name string, typed bool) guard.Decision {
	name = strings.TrimPrefix(strings.TrimSpace(name), "/")
	if r.harness != Claude || name == "" || !r.guard.InAccount() || !r.scope().On(Claude) {
		return guard.Decision{}
	}
	isName := func(skill string) bool { return strings.EqualFold(skill, name) || strings.HasSuffix(skill, ":"+name) }
	listed, nested := skillsIn(r.envelope.member("transcript_path"))
	d := guard.Decision{Path: "-", Reason: sandbox.Unconfined}
	switch {
	case slices.ContainsFunc(nested, isName), listed == nil && !typed && hasNestedSkill(r.guard.Account(), name):
		d.Rule = "the skill " + name + " lies in a folder that agents can write, and its hooks would run outside the sandbox"
		d.Cure = "Read its SKILL.md and follow that instead."
	case listed != nil && !typed && !slices.ContainsFunc(listed, isName):
		// It was found within this turn, which the transcript does not have yet.
		d.Rule = "the skill " + name + " is not among those that you were given"
		d.Cure = "Use a skill by its listed name."
	default:
		return guard.Decision{}
	}
	return d
}

// typedSkill is the name after the slash that starts a prompt, or "".
func typedSkill(prompt string) string {
	command, isCommand := strings.CutPrefix(strings.TrimSpace(prompt), "/")
	if !isCommand {
		return ""
	}
	return command[:strings.IndexFunc(command+" ", unicode.IsSpace)]
}

// skillsIn reads which skills a conversation and its subagents were told of, and which of them came from subfolders.
func skillsIn(transcript string) (listed, nested []string) {
	if transcript == "" {
		return nil, nil
	}
	read := func(name string) {
		file, err := os.OpenFile(name, fileio.ReadFlags, 0)
		if err != nil {
			return
		}
		defer file.Close()
		for lines := bufio.NewReader(file); err == nil; {
			var line []byte
			line, err = lines.ReadBytes('\n')
			if !bytes.Contains(line, []byte(`"type":"attachment"`)) {
				continue
			}
			switch attachment := gjson.GetBytes(line, "attachment"); attachment.Get("type").Str {
			case "skill_listing":
				listed = appendStrings(listed, attachment.Get("names"))
			case "dynamic_skill":
				nested = appendStrings(nested, attachment.Get("skillNames"))
			}
		}
	}
	read(transcript)
	_ = filepath.WalkDir(strings.TrimSuffix(transcript, ".jsonl")+"/subagents", func(name string, _ fs.DirEntry, _ error) error {
		if strings.HasSuffix(name, ".jsonl") {
			read(name)
		}
		return nil
	})
	return listed, nested
}

func appendStrings(to []string, list gjson.Result) []string {
	for _, item := range list.Array() {
		to = append(to, item.Str)
	}
	return to
}

// hasNestedSkill searches the account, for a conversation that keeps no transcript.
func hasNestedSkill(account, name string) (found bool) {
	// Where two skills have one name, the nested one is called FOLDER:NAME.
	if folder, bare, qualified := strings.Cut(name, ":"); qualified && exists(account+"/"+folder+"/.claude/skills/"+bare) {
		return true
	}
	_ = fs.WalkDir(os.DirFS(account), ".", func(rel string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && (rel == layout.ClaudeDir || rel == layout.HarnessHome || entry.Name() == layout.GitDir):
			return fs.SkipDir
		case entry.Name() == layout.ClaudeDir && rel != layout.ClaudeDir && exists(account+"/"+rel+"/skills/"+name):
			found = true
			return fs.SkipAll
		}
		return nil
	})
	return found
}
