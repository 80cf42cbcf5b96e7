package e2e

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"
)

// The last release of format 2 left two roots between these two releases. Release 2.0.0 adds a deny
// row and a specialist, rewords two, and renames one that every account has disabled.
const sampleOld, sampleNew = "8f2865a30d03", "0ff6562f42db"

var (
	// rolloutSample has an open rollout, and an account that took the new rows from the job.
	rolloutSample = []string{"canary", "rows", "waiting"}
	// killedSample has upgrades that were killed before their first file, among their files,
	// after their release record, and twice in a row. It also has a killed undo.
	killedSample = []string{"early", "half", "late", "twice", "undoing"}
)

const sampleNote = "\nOur note.\n"

// wantOnRelease checks that a sample's account has all of one release and nothing of the other.
func (s *sandbox) wantOnRelease(name, release, note string) {
	s.t.Helper()
	account := "stored/" + name
	files, disabled, plans, measure := "planner.md surveyor.md", "roofer", "Plans jobs.", "Measure once."
	if release == sampleNew {
		files, disabled, plans, measure = files+" welder.md", "tiler", "Plans weeks.", "Measure twice."
	}
	var status struct {
		Release          string
		Edited, Withheld []string
		Findings         []struct{ Kind string }
	}
	must(s.t, json.Unmarshal([]byte(s.ok("status", account, "--json").stdout), &status))
	for _, f := range status.Findings {
		if slices.Contains([]string{"conflict", "upgrade-unfinished", "agent-parity", "missing-file"}, f.Kind) {
			s.t.Errorf("%s has the finding %s", name, f.Kind)
		}
	}
	live := slices.Sorted(maps.Keys(s.contents(account + "/specialists/agents")))
	live = slices.DeleteFunc(live, func(name string) bool { return name[0] == '.' })
	routing, surveyor := s.read(account, routingPath), s.read(account, "specialists/agents/surveyor.md")
	if status.Release != release || strings.Join(live, " ") != files || !slices.Equal(status.Withheld, []string{disabled}) ||
		len(status.Edited) != min(len(note), 1) || strings.Count(routing, "**specialists:") != len(live) ||
		!strings.Contains(routing, plans) || !strings.Contains(surveyor, measure) || !strings.HasSuffix(surveyor, note) ||
		strings.Contains(s.read(account, "SCHEMA.md"), "logs\t") != (release == sampleNew) {
		s.t.Errorf("%s is not on %s: %+v\n%v\n%s\n%s", name, release, status, live, routing, surveyor)
	}
	for file := range s.contents(account + "/" + stateFolder) {
		if strings.Contains(file, "pending") {
			s.t.Errorf("%s still has %s", name, file)
		}
	}
}

func TestARolloutOfFormat2GoesOnOrBack(t *testing.T) {
	t.Parallel()
	s := openSample(t, "format2-rollout")
	s.wantIn(s.ok("reconcile", "--all", "stored", "--json").stdout, `"open":true`)
	s.wantIn(s.read("stored/rows/SCHEMA.md"), "logs\t")
	s.wantOnRelease("waiting", sampleOld, sampleNote)
	s.ok("upgrade", "stored", "--release", sampleNew)
	for _, name := range rolloutSample {
		s.wantOnRelease(name, sampleNew, sampleNote)
	}

	s = openSample(t, "format2-rollout")
	s.ok("rollback", "stored")
	for _, name := range rolloutSample {
		s.wantOnRelease(name, sampleOld, sampleNote)
	}
}

func TestKilledUpgradesOfFormat2AreFinishedOrTakenBack(t *testing.T) {
	for release, args := range map[string][]string{
		sampleNew: {"upgrade", "stored", "--release", sampleNew},
		sampleOld: {"rollback", "stored"},
	} {
		t.Run(args[0], func(t *testing.T) {
			t.Parallel()
			s := openSample(t, "format2-killed")
			for _, name := range killedSample {
				s.wantIn(s.ok("status", "stored/"+name, "--json").stdout, `"kind":"upgrade-unfinished"`)
				file := "stored/" + name + "/specialists/agents/surveyor.md"
				s.write(file, s.read(file)+sampleNote)
			}
			s.ok(args...)
			for _, name := range killedSample {
				s.wantOnRelease(name, release, sampleNote)
			}
		})
	}
}

// The runs of format 2 are undone after one of format 3 has changed the stored texts.
func TestRunsOfFormat2CanBeUndone(t *testing.T) {
	for sample, accounts := range map[string][]string{"format2-rollout": rolloutSample, "format2-killed": killedSample} {
		for _, upgradeFirst := range []bool{false, true} {
			t.Run(sample, func(t *testing.T) {
				t.Parallel()
				s := openSample(t, sample)
				if upgradeFirst {
					s.ok("upgrade", "stored", "--release", sampleNew)
				}
				note := map[string]string{"format2-rollout": sampleNote}[sample]
				for _, name := range accounts {
					s.undoEveryRun("stored/"+name, 2) // The first two made the account, and disabled a specialist.
					s.wantOnRelease(name, sampleOld, note)
				}
			})
		}
	}
}

func TestUndoOfTheRunThatFinishedAKilledOneOpensThatAgain(t *testing.T) {
	t.Parallel()
	for sample, name := range map[string]string{"format2-killed": "half", "format3": "killed"} {
		s := openSample(t, sample)
		account := "stored/" + name
		s.ok("rollback", "stored", "--only", name)
		back := s.contents(account + "/specialists")
		s.ok("undo", account)
		s.wantIn(s.ok("status", account, "--json").stdout, `"kind":"upgrade-unfinished"`)
		s.ok("rollback", "stored", "--only", name)
		if changed := back.differences(s.contents(account + "/specialists")); changed != "" {
			t.Errorf("%s: the second rollback differs:\n%s", sample, changed)
		}
	}
}
