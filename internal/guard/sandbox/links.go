package sandbox

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// LinkedAccounts lists the symbolic links in a root and in its archive that lead to an account.
// Hiding the root does not hide those accounts.
func LinkedAccounts(root string) (links []string) {
	for _, folder := range accountFolders(root) {
		list, isCurrent := folder.readList()
		if !isCurrent {
			list.Links, _, _ = folder.findLinks() // What cannot be listed cannot be found by a command either.
		}
		for _, name := range list.Links {
			link := path.Join(folder.dir, string(name))
			if HasAccountFiles(link) {
				links = append(links, link)
			}
		}
	}
	return links
}

// RememberLinks saves later calls of LinkedAccounts from listing a large root. It does what
// it can, since they are only slower without that.
func RememberLinks(root string) {
	if unix.Access(path.Join(root, layout.SharedDir), unix.W_OK) != nil {
		return
	}
	for _, folder := range accountFolders(root) {
		list, isCurrent := folder.readList()
		if isCurrent || time.Since(time.Unix(0, list.Changed)) <= settled {
			continue
		}
		links, entries, err := folder.findLinks()
		if err == nil && entries > smallFolder {
			list.Links = links
			folder.saveList(list)
		}
	}
}

// A linkList names the links in a large folder. It holds for as long as
// the folder's change time does, which every new, removed or renamed entry moves.
type linkList struct {
	Format  int      `json:"format"`
	Inode   uint64   `json:"inode"`
	Changed int64    `json:"changed"` // in nanoseconds
	Links   [][]byte `json:"links"`   // Names need not be UTF-8.
}

const (
	linkListFormat = 3
	// smallFolder is the number of entries up to which listing is as quick as reading a linkList.
	smallFolder = 100
	// settled outlasts the coarsest timestamps. A change within it might not move the change time.
	settled = 2 * time.Second
)

// An accountFolder is a root or its archive.
type accountFolder struct {
	root, dir string
	listFile  string // from the root
	stat      unix.Stat_t
}

// accountFolders returns those that exist.
func accountFolders(root string) (folders []accountFolder) {
	for _, f := range []accountFolder{
		{root: root, dir: root, listFile: layout.SharedDir + "/links.json"},
		{root: root, dir: path.Join(root, layout.ArchiveDir), listFile: layout.SharedDir + "/archive-links.json"},
	} {
		if unix.Stat(f.dir, &f.stat) == nil {
			folders = append(folders, f)
		}
	}
	return folders
}

// readList returns the saved list if that is current, and otherwise an empty one for the folder as it is now.
func (f accountFolder) readList() (list linkList, isCurrent bool) {
	raw, err := fileio.ReadFile(path.Join(f.root, f.listFile))
	if err == nil {
		err = json.Unmarshal([]byte(raw), &list)
	}
	if err == nil && list.Format == linkListFormat && list.Inode == f.stat.Ino && list.Changed == f.stat.Ctim.Nano() {
		return list, true
	}
	return linkList{Format: linkListFormat, Inode: f.stat.Ino, Changed: f.stat.Ctim.Nano()}, false
}

// findLinks lists the folder, and also counts its entries.
func (f accountFolder) findLinks() (links [][]byte, entries int, err error) {
	all, err := readUnsorted(f.dir)
	for _, entry := range all {
		if entry.Type() == fs.ModeSymlink {
			links = append(links, []byte(entry.Name()))
		}
	}
	slices.SortFunc(links, bytes.Compare)
	return links, len(all), err
}

func (f accountFolder) saveList(list linkList) {
	root, err := os.OpenRoot(f.root)
	if err != nil {
		return
	}
	defer root.Close()
	// Whoever may list the folder may read the list.
	mode := 0o600 | fs.FileMode(f.stat.Mode)&0o004
	data, _ := json.Marshal(list) // Numbers and bytes cannot fail.
	temp := f.listFile + "." + rand.Text()
	if root.WriteFile(temp, data, mode) != nil || root.Rename(temp, f.listFile) != nil {
		_ = root.Remove(temp)
	}
}
