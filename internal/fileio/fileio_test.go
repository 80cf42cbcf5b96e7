package fileio

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// walkBeneath serves macOS and older kernels.
func TestOpeningBeneathFollowsNoLink(t *testing.T) {
	top := t.TempDir()
	check(t, os.MkdirAll(top+"/in/a/b", 0o755))
	check(t, os.WriteFile(top+"/in/a/b/file", nil, 0o644))
	check(t, os.WriteFile(top+"/outside", nil, 0o644))
	check(t, os.Symlink("b", top+"/in/a/folder"))
	check(t, os.Symlink("file", top+"/in/a/b/link"))
	dir, err := OpenAt(unix.AT_FDCWD, top+"/in", unix.O_DIRECTORY)
	check(t, err)
	defer unix.Close(dir)
	for name, opens := range map[string]bool{"a/b/file": true, "a/folder/file": false, "a/b/link": false, "a/../../outside": false, "..": false} {
		for _, open := range []func(int, string, int) (int, error){walkBeneath, OpenBeneath} {
			fd, err := open(dir, name, 0)
			if err == nil {
				check(t, unix.Close(fd))
			}
			if (err == nil) != opens {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func TestAFileThatGrowsIsReadOnUpToTheLimit(t *testing.T) {
	const limit = 1 << 20
	for size, fits := range map[int]bool{0: true, limit: true, limit + 1: false} {
		name := filepath.Join(t.TempDir(), "file")
		check(t, os.WriteFile(name, []byte("x"), 0o644))
		fd, err := OpenAt(unix.AT_FDCWD, name, 0)
		check(t, err)
		before, _, err := StatRegular(fd, name, limit)
		check(t, err)
		check(t, os.WriteFile(name, []byte(strings.Repeat("x", size)), 0o644))
		data, err := ReadSized(fd, name, before, limit)
		check(t, unix.Close(fd))
		if fits && (err != nil || len(data) != size) || !fits && (err == nil || !strings.Contains(err.Error(), "limit of 1 MiB")) {
			t.Errorf("%d bytes: read %d, %v", size, len(data), err)
		}
	}
}

func TestReadFileNeverWaitsOnAFIFO(t *testing.T) {
	fifo := filepath.Join(t.TempDir(), "fifo")
	check(t, unix.Mkfifo(fifo, 0o644))
	if _, err := ReadFile(fifo); err == nil || !strings.Contains(err.Error(), "FIFO") {
		t.Error(err)
	}
}
