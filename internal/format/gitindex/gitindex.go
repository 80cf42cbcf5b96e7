// Package gitindex lists the paths in a git index file of version 2, 3 or 4.
package gitindex

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"strings"
)

// ErrDamaged is returned for bytes that are no index of a known version.
var ErrDamaged = errors.New("it is not a git index that this program can read")

const (
	headerSize   = 12
	statSize     = 40 // the times, ids, mode and size before an entry's hash
	extendedFlag = 0x4000
	maxPath      = 1 << 16
)

// Index is what is asked of an index.
type Index struct {
	// Tracks says that the path is in the index, or below a folder that a sparse index has as one entry.
	Tracks bool
	// Shared is the hash, in hex, of the file sharedindex.HASH that holds the other entries of a split index.
	Shared string
}

// Search looks for a path. An index does not say which hash its repository uses, so both are tried.
func Search(data, path string) (Index, error) {
	for _, hashSize := range [...]int{20, 32} {
		if index, ok := search([]byte(data), path, hashSize); ok {
			return index, nil
		}
	}
	return Index{}, ErrDamaged
}

func search(data []byte, path string, hashSize int) (index Index, ok bool) {
	if len(data) < headerSize+hashSize || string(data[:4]) != "DIRC" {
		return index, false
	}
	version, count := binary.BigEndian.Uint32(data[4:]), binary.BigEndian.Uint32(data[8:])
	if version < 2 || version > 4 {
		return index, false
	}
	rest := data[headerSize : len(data)-hashSize]
	var name []byte
	for range count {
		if name, rest, ok = readEntry(rest, name, version, hashSize); !ok {
			return index, false
		}
		isFolderAbove := len(name) > 0 && name[len(name)-1] == '/' && strings.HasPrefix(path, string(name))
		index.Tracks = index.Tracks || string(name) == path || isFolderAbove
	}
	for len(rest) >= 8 {
		signature, size := string(rest[:4]), int64(binary.BigEndian.Uint32(rest[4:]))
		if size > int64(len(rest)-8) {
			return index, false
		}
		if signature == "link" && size >= int64(hashSize) {
			index.Shared = hex.EncodeToString(rest[8 : 8+hashSize])
		}
		rest = rest[8+size:]
	}
	if strings.Trim(index.Shared, "0") == "" {
		index.Shared = ""
	}
	return index, len(rest) == 0
}

// readEntry returns an entry's path and the bytes after it. Version 4 spells a
// path as a number of bytes to drop from the previous one, and a new ending.
func readEntry(data, previous []byte, version uint32, hashSize int) (name, rest []byte, ok bool) {
	at := statSize + hashSize + 2
	if len(data) < at {
		return nil, nil, false
	}
	if binary.BigEndian.Uint16(data[at-2:])&extendedFlag != 0 {
		at += 2
	}
	name = previous[:0]
	if version == 4 {
		drop, size := readOffset(data[min(at, len(data)):])
		if size == 0 || drop > len(previous) {
			return nil, nil, false
		}
		name, at = previous[:len(previous)-drop], at+size
	}
	for ; at < len(data) && data[at] != 0; at++ {
		name = append(name, data[at])
	}
	at++
	if version < 4 {
		at = (at + 7) &^ 7
	}
	if at > len(data) || len(name) > maxPath {
		return nil, nil, false
	}
	return name, data[at:], true
}

// readOffset reads git's variable-width number. The size is 0 if there is none.
func readOffset(data []byte) (value, size int) {
	for i, b := range data[:min(len(data), 3)] {
		value = value<<7 | int(b&0x7f)
		if b&0x80 == 0 {
			return value, i + 1
		}
		value++
	}
	return 0, 0
}
