//go:build linux && amd64

package e2e

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// diskModel follows a trace and knows what a power cut would lose: a change is
// safe only once a sync that began after it has succeeded.
type diskModel struct {
	clock    int
	unsynced map[string]int // files and directories, with the time of their last change
	began    map[*sysCall]int
	faults   []string
}

func newDiskModel() *diskModel {
	return &diskModel{unsynced: map[string]int{}, began: map[*sysCall]int{}}
}

func (m *diskModel) enter(c *sysCall) {
	m.clock++
	m.began[c] = m.clock
}

func (m *diskModel) leave(c *sysCall) {
	began := m.began[c]
	delete(m.began, c)
	m.clock++
	if c.result < 0 || isLockFile(c.path) {
		return
	}
	switch c.name {
	case "fsync", "syncfs":
		maps.DeleteFunc(m.unsynced, func(path string, at int) bool { return at < began && (c.name == "syncfs" || path == c.path) })
	case "create", "write", "chmod", "chown", "setxattr":
		m.unsynced[c.path] = m.clock
	case "mkdir":
		if !isTemporary(filepath.Base(c.path)) {
			m.unsynced[filepath.Dir(c.path)] = m.clock
		}
	case "unlink":
		delete(m.unsynced, c.path)
		// A leftover or an old record that comes back is removed again.
		if !isTemporary(c.path) && !inHistory(c.path) {
			m.unsynced[filepath.Dir(c.path)] = m.clock
		}
	case "rename":
		m.rename(c)
	}
}

func (m *diskModel) rename(c *sysCall) {
	for path, at := range maps.Clone(m.unsynced) {
		account, _, _ := strings.Cut(path, "/.claude/")
		switch {
		case path == c.path && c.ofDir && !isStagingDir(filepath.Base(path)):
			// An empty directory has nothing to lose yet.
			delete(m.unsynced, path)
			m.unsynced[c.to] = at
		case strings.HasPrefix(path+"/", c.path+"/"):
			m.faults = append(m.faults, fmt.Sprintf("%v: %s was not synced first", c, path))
		case strings.HasSuffix(path, historyFolder) && strings.HasPrefix(c.to, account+"/") && !c.ofDir && !strings.Contains(c.to, stateFolder):
			m.faults = append(m.faults, fmt.Sprintf("%v: its history record was not on disk yet", c))
		}
	}
	m.unsynced[filepath.Dir(c.path)], m.unsynced[filepath.Dir(c.to)] = m.clock, m.clock
}

// verdict lists the faults of a run that ended so.
func (m *diskModel) verdict(got outcome) string {
	faults := m.faults
	for _, path := range slices.Sorted(maps.Keys(m.unsynced)) {
		if got.code == 0 && !isTemporary(path) {
			faults = append(faults, "exit 0 before "+path+" was synced")
		}
	}
	if strings.Contains(got.stdout+got.stderr, "trail-failed") {
		faults = slices.DeleteFunc(faults, inTrail) // it fails no run, and was warned of
	}
	if strings.Contains(got.stderr, "op=release-missing") {
		faults = slices.DeleteFunc(faults, func(fault string) bool { return strings.Contains(fault, "/.sitedesk") }) // likewise
	}
	return strings.Join(faults, "\n")
}
