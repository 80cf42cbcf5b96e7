package harness

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/mod/semver"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/harness/hookfile"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

// copyRecordName is the file beside a copy of the guard that says what was placed.
const copyRecordName = "guard.json"

// copyRecord describes a copy of the guard. Its Format is the state format that the copy writes.
type copyRecord struct {
	state.Versioned
	SHA256  string `json:"sha256"`
	Version string `json:"version,omitempty"` // empty for a build that has none, such as "dev"
}

// copyState says how a copy compares with its record.
type copyState int

const (
	copyIntact     copyState = iota
	copyUnrecorded           // there is no copy, or a release that kept no record placed it
	copySwapped
)

// checkCopy holds the program at path against the record beside it.
func checkCopy(path string) (copyRecord, copyState) {
	var record copyRecord
	raw, err := hookfile.ReadOptional(filepath.Join(filepath.Dir(path), copyRecordName))
	switch {
	case raw == "" && err == nil || !exists(path):
		return record, copyUnrecorded
	case json.Unmarshal([]byte(raw), &record) != nil || record.SHA256 == "" || record.SHA256 != digestOfFile(path):
		return record, copySwapped
	}
	return record, copyIntact
}

// digestOfFile is "" for a file that cannot be read, or is too large to be this program.
func digestOfFile(path string) string {
	file, err := os.OpenFile(path, fileio.ReadFlags, 0)
	if err != nil {
		return ""
	}
	defer file.Close()
	hash := sha256.New()
	if size, err := io.Copy(hash, io.LimitReader(file, MaxProgram+1)); err != nil || size > MaxProgram {
		return ""
	}
	return hex.EncodeToString(hash.Sum(nil))
}

func recordOf(ctx context.Context, source, program string) copyRecord {
	sum := sha256.Sum256([]byte(program))
	return copyRecord{state.Current(), hex.EncodeToString(sum[:]), versionOf(ctx, source)}
}

// isNewerThan compares a copy with a program: by the state format that they
// write, then by version. A build without a version is neither newer nor older.
func (r copyRecord) isNewerThan(ctx context.Context, source string) bool {
	if order := cmp.Compare(r.Format, state.Format); order != 0 || r.Version == "" {
		return order > 0
	}
	ours := versionOf(ctx, source)
	return ours != "" && semver.Compare(r.Version, ours) > 0
}

// versionOf asks the program that is to be copied for its version, and gives "" if it has none.
func versionOf(ctx context.Context, source string) string {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, ownFile(source), "--version")
	cmd.Env, cmd.WaitDelay = []string{}, time.Second
	said, _ := cmd.Output() // What it said counts, however it ended.
	_, version, _ := strings.Cut(strings.TrimSpace(string(said)), " version ")
	return semver.Canonical("v" + strings.TrimPrefix(version, "v"))
}

// CheckCopies has the host hold each copy of the guard against its record. That
// reads the whole program, which is too slow for the start of an agent.
func (host *Host) CheckCopies() *Host {
	host.checksCopies = true
	return host
}

// isSwapped reports whether a hook's program is a copy that differs from its record.
func (host *Host) isSwapped(program string) bool {
	if !host.checksCopies || isNamed((hookfile.Call{Program: program})) {
		return false
	}
	check, _ := host.swapped.LoadOrStore(program, sync.OnceValue(func() bool {
		_, state := checkCopy(program)
		return state == copySwapped
	}))
	return check.(func() bool)()
}

// ReplaceOutdatedCopy returns a function for fleet.Options.BeforeMigration. Once for
// each root, it installs the source unless the copy is known to write this state
// format, since agents change settings through it. One account is told of that, and each of a failure.
func ReplaceOutdatedCopy(source string) func(accountDir string) (note string) {
	var roots sync.Map
	return func(accountDir string) (note string) {
		path := copyBeside(accountDir)
		replace, _ := roots.LoadOrStore(path, sync.OnceValue(func() error {
			record, found := checkCopy(path)
			if !exists(path) || found == copyIntact && record.Format >= state.Format {
				return nil
			}
			change, err := GuardCopy{Source: source}.Write(context.Background(), path, false)
			if change != nil {
				note = "the guard's copy in the root was older than the account's state, and was replaced"
			}
			return err
		}))
		if err := replace.(func() error)(); err != nil {
			return "agents cannot change settings until hooks install replaces the older guard in the root: " + err.Error()
		}
		return note
	}
}
