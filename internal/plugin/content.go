// Package plugin reads plugins in Claude Code's layout, and keeps them in a root's store.
//
// A plugin's content is a folder, whole. Its digest covers the plugin's name and every path,
// byte, executable bit and link, so a release needs to record only that.
package plugin

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// Kind is what an entry is.
type Kind string

// The kinds of entries.
const (
	Folder     Kind = "folder"
	File       Kind = "file"
	Executable Kind = "executable"
	Link       Kind = "link"
)

// Entry is one name in a plugin.
type Entry struct {
	Path   string `json:"path"`
	Kind   Kind   `json:"kind"`
	Size   int64  `json:"size,omitempty"`
	Sum    string `json:"sha256,omitempty"`
	Target string `json:"target,omitempty"` // of a link
}

// IsFile reports whether the entry has bytes of its own.
func (e Entry) IsFile() bool { return e.Kind == File || e.Kind == Executable }

// Content is one version of a plugin. It is read-only once it has its digest.
type Content struct {
	Name    string
	Dir     string // where its files lie; for the built-in platform, only a name for messages
	Digest  string
	Entries []Entry // by path

	tree fs.FS
}

// listingFormat is part of every digest, so a change to it gives each platform with plugins a new id.
const listingFormat = 3

// listing is what the digest is made from. The store keeps it beside the files.
type listing struct {
	Format  int     `json:"format"`
	Name    string  `json:"name"`
	Entries []Entry `json:"entries"`
}

func (c *Content) listing() []byte {
	encoded, _ := json.Marshal(listing{listingFormat, c.Name, c.Entries}) // Strings and numbers always encode.
	return append(encoded, '\n')
}

const digestLength = 32

func digestOf(listing []byte) string {
	sum := sha256.Sum256(listing)
	return hex.EncodeToString(sum[:])[:digestLength]
}

// IsDigest reports whether s has the form of a digest.
func IsDigest(s string) bool {
	return len(s) == digestLength && strings.Trim(s, "0123456789abcdef") == ""
}

// search returns the index of the first entry whose path is not before name, and whether it is name.
func (c *Content) search(name string) (int, bool) {
	return slices.BinarySearchFunc(c.Entries, name, func(e Entry, name string) int { return strings.Compare(e.Path, name) })
}

// Entry returns the entry of a path, and follows no link.
func (c *Content) Entry(name string) (Entry, bool) {
	if name == "." {
		return Entry{Path: ".", Kind: Folder}, true
	}
	at, found := c.search(name)
	if !found {
		return Entry{}, false
	}
	return c.Entries[at], true
}

// withPrefix returns the entries whose paths start with some text.
func (c *Content) withPrefix(prefix string) []Entry {
	start, _ := c.search(prefix)
	end := start
	for end < len(c.Entries) && strings.HasPrefix(c.Entries[end].Path, prefix) {
		end++
	}
	return c.Entries[start:end]
}

// Below returns the entries at any depth of a folder, which may be reached through links.
func (c *Content) Below(dir string) []Entry {
	folder, _ := c.resolve(dir)
	if folder.Kind != Folder {
		return nil
	}
	return c.withPrefix(strings.TrimPrefix(folder.Path+"/", "./"))
}

// children lists the names in a folder, which may be reached through links.
func (c *Content) children(dir string) (names []string) {
	folder, _ := c.resolve(dir)
	for _, e := range c.Below(dir) {
		if path.Dir(e.Path) == folder.Path {
			names = append(names, path.Base(e.Path))
		}
	}
	return names
}

// outcome is where a path leads.
type outcome int

const (
	found outcome = iota
	nowhere
	outside
)

// resolve follows a path through the plugin's links as the kernel would, but by the entries alone.
func (c *Content) resolve(name string) (Entry, outcome) {
	const mostLinks = 40 // The kernel follows no more.
	if path.IsAbs(name) {
		return Entry{}, outside
	}
	at, _ := c.Entry(".")
	rest := strings.Split(name, "/")
	for links := 0; len(rest) > 0; {
		if at.Path == "." && rest[0] == ".." {
			return Entry{}, outside
		}
		next, exists := c.Entry(path.Join(at.Path, rest[0]))
		rest = rest[1:]
		switch {
		case !exists || at.Kind != Folder || links > mostLinks:
			return Entry{}, nowhere
		case next.Kind != Link:
			at = next
		case path.IsAbs(next.Target):
			return Entry{}, outside
		default:
			links++
			rest = append(strings.Split(next.Target, "/"), rest...)
		}
	}
	return at, found
}

func (c *Content) isFile(name string) bool {
	e, _ := c.resolve(name)
	return e.IsFile()
}

func (c *Content) isFolder(name string) bool {
	e, _ := c.resolve(name)
	return e.Kind == Folder
}

// Read returns a file's bytes. It refuses one that is over the limit on a managed file.
func (c *Content) Read(name string) (string, error) {
	e, _ := c.resolve(name)
	if !e.IsFile() {
		return "", fileio.Fault(c.Path(name), "read", fs.ErrNotExist)
	}
	if e.Size > fileio.MaxFile {
		return "", fileio.TooLarge(c.Path(name), fileio.MaxFile)
	}
	data, err := fs.ReadFile(c.tree, e.Path)
	return string(data), fileio.Fault(c.Path(name), "read", err)
}

// Text is Read for a file that is text in any of the encodings that editors save.
func (c *Content) Text(name string) (string, error) {
	raw, err := c.Read(name)
	if err != nil {
		return "", err
	}
	decoded, _, err := text.Decode(raw)
	return decoded, text.InFile(c.Path(name), err)
}

// Path is where a name of the plugin lies.
func (c *Content) Path(name string) string { return path.Join(c.Dir, name) }

func (c *Content) fault(name, cause, cure string) error {
	return &text.Error{File: c.Path(name), Cause: cause, Cure: cure}
}
