package access

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

const lockTimeout = 30 * time.Second

// Update changes the account's entry, and makes the record and the entry's folder
// if they are missing. It writes nothing that is already so.
func (l Location) Update(ctx context.Context, change func(*Entry)) error {
	if err := MakeRecord(ctx, l.Root); err != nil {
		return err
	}
	return fileio.Fault(l.EntryDir(), "write", l.update(ctx, change))
}

// Prepare makes the entry's folder, so that it can be shown to an agent that is about to start.
func (l Location) Prepare(ctx context.Context) error {
	if _, err := os.Lstat(l.EntryDir()); err == nil {
		l.writeBackLink() // The account may have been moved and linked since.
		return nil
	}
	return l.Update(ctx, func(*Entry) {})
}

// Writable reports whether this user may change the entry.
func (l Location) Writable() bool {
	err := checkNearest(l.EntryDir(), filepath.Dir(l.EntryDir()), filepath.Join(l.Root, layout.SharedDir), l.Root)
	// If the account is read-only too, the file system is at fault and not the user. The write will say so.
	return err == nil || errors.Is(err, unix.EROFS) && errors.Is(unix.Access(l.Dir(), unix.W_OK), unix.EROFS)
}

// checkNearest says why this user may not write the first of the folders that exists.
func checkNearest(dirs ...string) error {
	for _, dir := range dirs {
		if err := unix.Access(dir, unix.W_OK); !errors.Is(err, unix.ENOENT) {
			return err
		}
	}
	return nil // The root is about to be made.
}

func (l Location) update(ctx context.Context, change func(*Entry)) error {
	folder, err := makeFolder(l.Root, layout.SharedDir, recordName, l.Name)
	if err != nil {
		return err
	}
	defer folder.close()
	unlock, err := fileio.LockInRoot(ctx, l.Root, folder.fd, lockTimeout)
	if err != nil {
		return err
	}
	defer unlock()
	before, _, err := l.ReadEntry()
	if err != nil {
		return err
	}
	l.writeBackLink()
	after := before
	change(&after)
	if after == before {
		return nil
	}
	return folder.replace(entryFile, after.Encode())
}

// LacksBackLink reports whether Update would lead the real path of a linked account to its entry.
func (l Location) LacksBackLink() bool {
	if l.BackLink == "" {
		return false
	}
	target, _ := os.Readlink(l.BackLink)
	folder := filepath.Dir(l.BackLink)
	return target != l.Dir() && checkNearest(folder, filepath.Dir(folder), filepath.Dir(filepath.Dir(folder))) == nil
}

// writeBackLink does what it can: the folder that holds a linked account may be
// closed to this user, and the account still has its entry under its name in the root.
func (l Location) writeBackLink() {
	if !l.LacksBackLink() {
		return
	}
	holder := filepath.Dir(filepath.Dir(filepath.Dir(l.BackLink)))
	folder, err := makeFolder(holder, layout.SharedDir, linkedName)
	if err != nil {
		return
	}
	defer folder.close()
	_ = unix.Unlinkat(folder.fd, filepath.Base(l.BackLink), 0)
	_ = unix.Symlinkat(l.Dir(), folder.fd, filepath.Base(l.BackLink))
	_ = unix.Fsync(folder.fd)
}

// MakeRecord gives a root its record unless it has one. The record adopts what
// the accounts claim at that moment, and appears whole or not at all.
func MakeRecord(ctx context.Context, root string) error {
	err := statRecord(root)
	if isAbsent(err) {
		err = makeRecord(ctx, root)
	}
	return fileio.Fault(filepath.Join(root, RecordDir), "write", err)
}

// IsRefusal reports whether an error of MakeRecord says that this user cannot have a
// record in this root, where a full or failing disk might take one on the next try.
func IsRefusal(err error) bool {
	for _, errno := range [...]error{fs.ErrPermission, unix.EROFS, unix.ENOENT, unix.ENOTDIR, unix.ELOOP} {
		if errors.Is(err, errno) {
			return true
		}
	}
	return false
}

func makeRecord(ctx context.Context, root string) error {
	shared, err := makeFolder(root, layout.SharedDir)
	if err != nil {
		return err
	}
	defer shared.close()
	unlock, err := fileio.LockInRoot(ctx, root, shared.fd, lockTimeout)
	if err != nil {
		return err
	}
	defer unlock()
	if err := statRecord(root); !isAbsent(err) {
		return err
	}
	temp := tempName(recordName)
	// A killed run may have left a part.
	if err := removeBelow(root, filepath.Join(layout.SharedDir, temp)); err != nil {
		return err
	}
	record, err := shared.makeTemp(temp)
	if err != nil {
		return err
	}
	defer record.close()
	if err := adoptClaims(root, record); err != nil {
		return err
	}
	return shared.publish(temp, recordName)
}

func adoptClaims(root string, record folder) error {
	entries, err := os.ReadDir(root)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := entry.Name()
		if strings.HasPrefix(name, ".") || entry.Type().IsRegular() {
			continue
		}
		dir := filepath.Join(root, name)
		// A house that this user cannot see would lose its role, so the record waits for a user who can.
		if err := unix.Access(filepath.Join(dir, layout.AccountFile), unix.R_OK); errors.Is(err, fs.ErrPermission) &&
			name != "lost+found" {
			return fileio.Fault(filepath.Join(dir, layout.AccountFile), "read", err)
		}
		claim := ReadClaim(dir)
		if claim == (Entry{}) {
			continue
		}
		folder, err := record.child(name)
		if err != nil {
			return err
		}
		err = folder.replace(entryFile, claim.Encode())
		folder.close()
		if err != nil {
			return err
		}
	}
	return nil
}

// Prune removes the entries of names that the root no longer has. listed is sorted, and
// holds names that it is known to have.
func Prune(root string, listed []string) error {
	record := filepath.Join(root, RecordDir)
	recorded, err := listNames(record)
	if isAbsent(err) {
		return nil
	}
	if err != nil {
		return fileio.Fault(record, "list", err)
	}
	for _, name := range recorded {
		if _, found := slices.BinarySearch(listed, name); found || layout.IsTemp(name) {
			continue
		}
		// An account may have been made since the listing.
		if _, err := os.Lstat(filepath.Join(root, name)); !isAbsent(err) {
			continue
		}
		if err := removeBelow(root, filepath.Join(RecordDir, name)); err != nil {
			return fileio.Fault(filepath.Join(record, name), "remove", err)
		}
	}
	return nil
}

func listNames(dir string) ([]string, error) {
	file, err := os.OpenFile(dir, fileio.ReadFlags|unix.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.Readdirnames(-1)
}

// removeBelow removes a tree, and follows no link out of the root on the way.
func removeBelow(root, name string) error {
	dir, err := os.OpenRoot(root)
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.RemoveAll(name)
}
