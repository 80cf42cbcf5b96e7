package e2e

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestScripts runs the stories in testdata/script. Besides testscript's own
// commands they have:
//
//	samples              copy accounts/ and platform/ into the script's folder
//	exits N CMD ARG...   exec, and expect exit code N
//	snapshot DIR         note every inode, time, mode and byte below DIR
//	untouched DIR        expect that nothing was written since the snapshot
//	restored DIR         expect the snapshot's bytes and modes, the tool's state aside
//	json                 expect that standard output was one JSON document
//	runid VAR            set VAR to the run id in the last JSON document
//	capture VAR REGEXP   set VAR to the first group of a match in standard output
//	mode PERM FILE       expect octal permissions
//	replace FILE OLD NEW  edit a file; NEW may hold \n and \t
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		UpdateScripts:       os.Getenv("UPDATE_SCRIPTS") != "",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", filepath.Dir(binary)+":"+env.Getenv("PATH"))
			env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
			env.Values[snapshots{}] = map[string][2]tree{}
			return nil
		},
		Condition: func(cond string) (bool, error) {
			if cond == "root" {
				return os.Geteuid() == 0, nil
			}
			return false, errors.New("unknown condition " + cond)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"samples":   command(0, func(ts *testscript.TestScript, _ []string) { ts.Check(copySamples(ts.MkAbs("."))) }),
			"exits":     command(2, exits),
			"snapshot":  command(1, snapshot),
			"untouched": command(1, func(ts *testscript.TestScript, args []string) { compareSnapshot(ts, args[0], true) }),
			"restored":  command(1, func(ts *testscript.TestScript, args []string) { compareSnapshot(ts, args[0], false) }),
			"json":      command(0, func(ts *testscript.TestScript, _ []string) { lastRun(ts) }),
			"runid":     command(1, func(ts *testscript.TestScript, args []string) { ts.Setenv(args[0], lastRun(ts)) }),
			"capture":   command(2, captureGroup),
			"mode":      command(2, mode),
			"replace":   command(3, replace),
		},
	})
}

func command(minArgs int, run func(*testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated || len(args) < minArgs {
			ts.Fatalf("this command takes no ! and needs %d arguments", minArgs)
		}
		run(ts, args)
	}
}

func exits(ts *testscript.TestScript, args []string) {
	code := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

type snapshots struct{}

func snapshot(ts *testscript.TestScript, args []string) {
	contents, err := readTree(ts.MkAbs(args[0]), false)
	ts.Check(err)
	identities, err := readTree(ts.MkAbs(args[0]), true)
	ts.Check(err)
	ts.Value(snapshots{}).(map[string][2]tree)[args[0]] = [2]tree{contents, identities}
}

func compareSnapshot(ts *testscript.TestScript, dir string, identity bool) {
	taken, ok := ts.Value(snapshots{}).(map[string][2]tree)[dir]
	if !ok {
		ts.Fatalf("no snapshot of %s", dir)
	}
	now, err := readTree(ts.MkAbs(dir), identity)
	ts.Check(err)
	changed := taken[0].withoutState().differences(now.withoutState())
	if identity {
		changed = taken[1].differences(now)
	}
	if changed != "" {
		ts.Fatalf("%s differs from its snapshot:\n%s", dir, changed)
	}
}

func lastRun(ts *testscript.TestScript) string {
	var document struct{ Run string }
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &document))
	return document.Run
}

func captureGroup(ts *testscript.TestScript, args []string) {
	found := regexp.MustCompile("(?m)" + args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if found == nil {
		ts.Fatalf("no match for %q in standard output", args[1])
	}
	ts.Setenv(args[0], found[1])
}

func mode(ts *testscript.TestScript, args []string) {
	info, err := os.Stat(ts.MkAbs(args[1]))
	ts.Check(err)
	if got := strconv.FormatUint(uint64(info.Mode().Perm()), 8); got != args[0] {
		ts.Fatalf("%s has mode %s, want %s", args[1], got, args[0])
	}
}

func replace(ts *testscript.TestScript, args []string) {
	before, after, found := strings.Cut(ts.ReadFile(args[0]), args[1])
	if !found {
		ts.Fatalf("%s does not hold %q", args[0], args[1])
	}
	edited := before + strings.NewReplacer(`\n`, "\n", `\t`, "\t").Replace(args[2]) + after
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(edited), 0o644))
}
