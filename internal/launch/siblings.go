package launch

import (
	"crypto/rand"
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// outlyingPlaces lists the paths in a root that hiding the root does not hide: what
// is linked from elsewhere, and in a root at "/", which cannot be hidden, every account.
// With remember set, it may write a linkList.
func outlyingPlaces(root string, remember bool) []string {
	places := []string{path.Join(root, layout.SharedDir), path.Join(root, layout.ArchiveDir)}
	var names []string
	if root == "/" {
		entries, _ := os.ReadDir(root) // What cannot be listed cannot be found from inside either.
		for _, entry := range entries {
			names = append(names, root+entry.Name())
		}
	} else {
		names = linksIn(root, root, "links.json", remember)
	}
	names = append(names, linksIn(root, path.Join(root, layout.ArchiveDir), "archive-links.json", remember)...)
	for _, dir := range names {
		if layout.IsAccount(func(name string) bool { return exists(dir + "/" + name) }) {
			places = append(places, dir)
		}
	}
	return places
}

// A linkList saves a start from listing a large folder. It holds for as long as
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

// linksIn lists the symbolic links in a folder of a root.
func linksIn(root, dir, listName string, remember bool) (links []string) {
	var st unix.Stat_t
	if unix.Stat(dir, &st) != nil {
		return nil
	}
	listName = layout.SharedDir + "/" + listName
	var list linkList
	raw, err := fileio.ReadFile(root + "/" + listName)
	if err == nil {
		err = json.Unmarshal([]byte(raw), &list)
	}
	if err != nil || list.Format != linkListFormat || list.Inode != st.Ino || list.Changed != st.Ctim.Nano() {
		list = linkList{Format: linkListFormat, Inode: st.Ino, Changed: st.Ctim.Nano()}
		remember = remember && time.Since(time.Unix(0, list.Changed)) > settled
		entries, err := os.ReadDir(dir)
		for _, entry := range entries {
			if entry.Type() == fs.ModeSymlink {
				list.Links = append(list.Links, []byte(entry.Name()))
			}
		}
		if err == nil && remember && len(entries) > smallFolder {
			// Whoever may list the folder may read the list.
			list.save(root, listName, 0o600|fs.FileMode(st.Mode)&0o004)
		}
	}
	for _, name := range list.Links {
		links = append(links, path.Join(dir, string(name)))
	}
	return links
}

// save does what it can, since a start without the list is only slower.
func (list linkList) save(root, name string, mode fs.FileMode) {
	dir, err := os.OpenRoot(root)
	if err != nil {
		return
	}
	defer dir.Close()
	data, _ := json.Marshal(list) // Numbers and bytes cannot fail.
	temp := name + "." + rand.Text()
	if dir.WriteFile(temp, data, mode) != nil || dir.Rename(temp, name) != nil {
		_ = dir.Remove(temp)
	}
}
