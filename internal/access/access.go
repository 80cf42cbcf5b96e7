// Package access says how far an account's agents may reach: whether it is a
// house, has opted out of the sandbox or of isolation, or is suspended.
//
// What runs inside an account can write the account's files, so these are only
// its claim. The root keeps a record, with one folder for each account:
//
//	ROOT/.sitedesk/access/NAME/entry.json
//
// The entry is replaced inside a folder that stays. A process that is shown only
// its own folder therefore sees later changes, and no other account's name.
package access

import (
	"errors"
	"io/fs"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// Access is the answer for one account. The zero value is a client.
type Access struct {
	Entry          // what holds
	Claimed  Entry // what the account's own files say
	Recorded Entry // what the root's record says; the claim, until the root has a record
}

// Read answers for the account at an absolute directory. Its cost does not
// depend on the number of accounts. A claim that cannot be read claims nothing.
// A record that cannot be read is an error, and the answer is then a client.
func Read(dir string) (Access, error) {
	return Locate(dir).Judge(ReadClaim(dir))
}

// Judge holds a claim against the record.
func (l Location) Judge(claimed Entry) (Access, error) {
	recorded, hasRecord, err := l.ReadEntry()
	if !hasRecord {
		recorded = claimed
	}
	return Access{Entry: claimed.Within(recorded), Claimed: claimed, Recorded: recorded}, err
}

// NeedsIsolation reports whether run puts the account's agents in namespaces.
func (e Entry) NeedsIsolation() bool { return !e.House && !e.NoIsolation }

// NeedsPromptCheck reports whether a prompt is refused while the agent can open another account.
func (e Entry) NeedsPromptCheck() bool { return e.Private && e.NeedsIsolation() }

// NeedsSandbox reports whether the sandbox is on by default, where the kernel has one.
func (e Entry) NeedsSandbox() bool { return e.Private && !e.House && !e.NoSandbox }

// Ungranted lists the flags that would grant what the account claims beyond the record.
func (a Access) Ungranted() (flags []string) {
	if a.Claimed.House && !a.House {
		flags = append(flags, "--role house")
	}
	if a.Claimed.NoSandbox && !a.NoSandbox {
		flags = append(flags, "--no-sandbox")
	}
	if a.Claimed.NoIsolation && !a.NoIsolation {
		flags = append(flags, "--no-isolation")
	}
	return flags
}

// ReadClaim reads what the account at dir says of itself.
func ReadClaim(dir string) Entry {
	profile, _ := fileio.ReadFile(dir + "/" + layout.AccountFile)
	claim, _ := fileio.ReadFile(dir + "/" + ClaimFile)
	return ParseClaim(profile, claim)
}

// ParseClaim is ReadClaim for the texts of account.json and ClaimFile, each "" if absent.
func ParseClaim(profileText, claimText string) (claim Entry) {
	if claimText != "" {
		claim, _ = ParseEntry(ClaimFile, claimText)
	}
	profile, err := layout.ParseProfile(profileText)
	claim.House = err == nil && profile.Role == layout.RoleHouse
	return claim
}

// ReadEntry returns the record's entry, which is zero for a name that it lacks.
func (l Location) ReadEntry() (entry Entry, hasRecord bool, err error) {
	file := l.EntryDir() + "/" + entryFile
	raw, err := fileio.ReadFile(file)
	if isAbsent(err) {
		return Entry{}, HasRecord(l.Root), nil
	}
	if err != nil {
		return Entry{}, true, err
	}
	entry, err = ParseEntry(file, raw)
	return entry, true, err
}

// HasRecord reports whether a root has its record. One that cannot be looked at counts as there.
func HasRecord(root string) bool { return !isAbsent(statRecord(root)) }

func statRecord(root string) error {
	var st unix.Stat_t
	return unix.Lstat(root+"/"+RecordDir, &st)
}

func isAbsent(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ENOTDIR) }
