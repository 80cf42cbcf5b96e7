package plan

import (
	"errors"
	"io/fs"
	"sync"
)

// Peeker is a Source that can read a file without making a string of it.
type Peeker interface {
	Source
	// Peek reads a whole regular file into buf, and gives its mode if asked. It may fail where Read would not.
	Peek(path string, buf []byte, withMode bool) (n int, mode fs.FileMode, err error)
	// PeekList appends a directory's entries.
	PeekList(dir string, to RawListing) (RawListing, error)
}

// peekSize is the most that an account may have read and still share a plan.
const peekSize = 512 << 10

// candidate is an account that is being compared with precedents. It reads each thing once.
type candidate struct {
	dir    string
	src    Peeker
	buffer []byte
	used   int // of the buffer, by what is seen
	seen   []seen
}

// seen is a file, a listing or a mode.
type seen struct {
	kind     checkKind // isFile, hasMode, isTaken or hasEntries
	path     string
	exists   bool
	failed   bool
	withMode bool
	data     []byte
	mode     fs.FileMode
	// The latest question about the file; the next branch probably has the same.
	question question
	answer   any
}

var candidates = sync.Pool{New: func() any { return &candidate{buffer: make([]byte, peekSize)} }}

func newCandidate(dir string, src Peeker) *candidate {
	c := candidates.Get().(*candidate)
	c.dir, c.src = dir, src
	return c
}

func (c *candidate) release() {
	clear(c.seen)
	c.used, c.seen, c.src = 0, c.seen[:0], nil
	candidates.Put(c)
}

func (c *candidate) passes(want *check) bool {
	switch want.kind {
	case writable:
		return c.src.Writable(want.path) == nil
	case fits:
		return c.src.Fits(want.path, want.size) == nil
	}
	got := c.look(want)
	if got.failed {
		return false
	}
	switch want.kind {
	case hasEntries:
		return string(got.data) == want.data
	case holdsOnly:
		return want.names.holdsAll(got.data)
	case hasMode, isTaken:
		return got.exists == want.exists && got.mode == want.mode
	}
	switch {
	case got.exists != want.exists || want.withMode && got.mode != want.mode:
		return false
	case want.kind == hasData:
		return string(got.data) == want.data
	case want.kind == answers && got.question != want.question:
		got.question, got.answer = want.question, want.question.answer(got.data, c.dir)
	}
	return want.kind == isFile || got.answer == want.answer
}

// look returns what a check is about.
func (c *candidate) look(want *check) *seen {
	kind := want.kind
	switch kind {
	case hasData, answers:
		kind = isFile
	case holdsOnly:
		kind = hasEntries
	}
	for i := len(c.seen) - 1; i >= 0; i-- {
		if s := &c.seen[i]; s.kind == kind && s.path == want.path && (s.withMode || !want.withMode) {
			return s
		}
	}
	c.seen = append(c.seen, seen{kind: kind, path: want.path, withMode: want.withMode})
	s, free := &c.seen[len(c.seen)-1], c.buffer[c.used:]
	var err error
	switch kind {
	case hasMode:
		s.mode, err = c.src.Stat(s.path)
	case isTaken:
		_, err = c.src.Lstat(s.path)
	case hasEntries:
		s.data, err = c.src.PeekList(s.path, free[:0])
	default:
		var n int
		n, s.mode, err = c.src.Peek(s.path, free, s.withMode)
		s.data = free[:n]
	}
	c.used += min(len(s.data), len(free))
	s.exists = err == nil
	s.failed = err != nil && !errors.Is(err, fs.ErrNotExist)
	return s
}
