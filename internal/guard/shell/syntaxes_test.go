package shell

import (
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/testenv"
)

var (
	helpColumns = regexp.MustCompile(`\s{3,}|\t`)
	longInHelp  = regexp.MustCompile(`--([a-z0-9][\w.-]*)(=| <| [A-Z]{3,}\b| \[proto|\[=)?`)
)

// No option that a program documents may be read as another, and the two must agree on which words are operands.
func TestOptionsAgreeWithEachProgramsHelp(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the help of the GNU programs is wanted")
	}
	repo := t.TempDir()
	testenv.Program(t, "git")
	if err := exec.Command("git", "init", "-q", repo).Run(); err != nil {
		t.Fatal(err)
	}
	for _, program := range []string{
		"rm", "touch", "truncate", "mkdir", "shred", "cp", "mv", "ln", "install", "chmod", "chown", "chgrp", "sed", "gawk", "sort", "shuf", "uniq",
		"iconv", "gzip", "patch", "tar", "rsync", "curl", "wget", "env", "timeout", "nice", "stdbuf",
		"git clean", "git rm", "git mv", "git restore", "git checkout", "git apply", "git clone",
	} {
		args := append(strings.Fields(program), "--help")
		switch args[0] {
		case "git":
			args[2] = "-h"
		case "curl":
			args = append(args, "all")
		}
		testenv.Program(t, args[0])
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Dir, cmd.Env = repo, []string{"LC_ALL=C"}
		help, _ := cmd.CombinedOutput() // git's -h exits with 129
		takesValue := map[string]bool{}
		for line := range strings.Lines(string(help)) {
			if line = strings.ReplaceAll(strings.TrimSpace(line), "[no-]", ""); strings.HasPrefix(line, "-") {
				columns := helpColumns.Split(line, 3)
				if len(columns) > 1 && strings.HasPrefix(columns[1], "--") {
					columns[0] += " " + columns[1]
				}
				for _, m := range longInHelp.FindAllStringSubmatch(columns[0], -1) {
					if _, seen := takesValue[m[1]]; !seen { // "--check, --check=quiet" needs no value
						takesValue[m[1]] = m[2] != "" && m[2] != "[="
					}
				}
			}
		}
		if len(takesValue) < 2 {
			t.Errorf("%s: no options found in\n%s", program, help)
		}
		// The downloaders name their targets by options, so a value that passes for an operand does no harm.
		syntax, complete := syntaxOf(program), program != "curl" && program != "wget"
		for option, want := range takesValue {
			if name, valued := syntax.long(option); name != option || valued != want && (valued || complete) {
				t.Errorf("%s --%s is read as --%s, with a value: %v", program, option, name, valued)
			}
		}
	}
}
