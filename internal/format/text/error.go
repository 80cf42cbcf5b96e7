// Package text reads files as people save them and splices into them without
// disturbing the other bytes.
package text

import (
	"errors"
	"path"
	"strconv"
)

// Error is a fault in a file, with what to do about it.
type Error struct {
	File  string // empty until a caller that knows it uses InFile
	Line  int    // 0 when the fault has no line
	Cause string
	Cure  string
	Code  ErrorCode // empty where CodeOf can work it out
	Err   error     // the underlying error, if any
}

func (e *Error) Error() string {
	where := Printable(e.File)
	switch {
	case e.Line > 0 && where == "":
		where = "line " + strconv.Itoa(e.Line)
	case e.Line > 0:
		where += ":" + strconv.Itoa(e.Line)
	}
	msg := e.Cause
	if where != "" {
		msg = where + ": " + msg
	}
	if e.Cure != "" {
		msg += "; " + e.Cure
	}
	return msg
}

func (e *Error) Unwrap() error { return e.Err }

// InFile names the file of an error that came from a parser, which sees only
// bytes. An error that already names one is returned as it is.
func InFile(file string, err error) error {
	if err == nil {
		return nil
	}
	var fault *Error
	if !errors.As(err, &fault) {
		return &Error{File: file, Cause: err.Error(), Err: err}
	}
	if fault.File != "" {
		return err
	}
	named := *fault
	named.File = file
	return &named
}

// InDir makes the file of an error absolute, if it is a path from dir.
func InDir(dir string, err error) error {
	fault, ok := err.(*Error) //nolint:errorlint // a wrapper has its text already
	if !ok || fault.File == "" || path.IsAbs(fault.File) {
		return err
	}
	placed := *fault
	placed.File = path.Join(dir, fault.File)
	return &placed
}
