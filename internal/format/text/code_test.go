package text

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"
	"testing"
)

func TestCodeOf(t *testing.T) {
	plain, locked := errors.New("plain"), &Error{File: "a", Code: CodeLocked}
	for i, c := range []struct {
		err  error
		want ErrorCode
	}{
		{nil, ""},
		{plain, CodeFailed},
		{&Error{Cause: "no file"}, CodeFailed},
		{&Error{File: "a"}, CodeInvalidFile},
		{&Error{Line: 3}, CodeInvalidFile},
		{&Error{Line: 3, Err: locked}, CodeLocked},
		{WithCode(CodeUsage, locked), CodeUsage},
		{fmt.Errorf("copy: %w", &fs.PathError{Err: syscall.EROFS}), CodePermission},
		{&Error{File: "a", Err: syscall.EDQUOT}, CodeDiskFull},
		{&Error{File: "a", Err: syscall.EIO}, CodeSystem},
		{&Error{File: "a", Err: syscall.ENOTDIR}, CodeInvalidFile},
		{Join([]error{&Error{Cause: "no file"}, locked, syscall.EIO}), CodeLocked},
		{errors.Join(plain, syscall.ENOSPC, locked), CodeDiskFull},
	} {
		if got := CodeOf(c.err); got != c.want {
			t.Errorf("case %d: got %q, want %q", i, got, c.want)
		}
	}
}
