package text

import (
	"cmp"
	"syscall"
)

// ErrorCode names a kind of error for programs. Later releases add codes, and change none.
type ErrorCode string

// The codes.
const (
	CodeFailed            ErrorCode = "failed" // no other code fits
	CodeUsage             ErrorCode = "usage"
	CodeUnknownAccount    ErrorCode = "unknown-account"
	CodeUnknownSpecialist ErrorCode = "unknown-specialist"
	CodeUnknownPlugin     ErrorCode = "unknown-plugin"
	CodeUnknownTier       ErrorCode = "unknown-tier"
	CodeMissingValue      ErrorCode = "missing-value"
	CodeUnknownRun        ErrorCode = "unknown-run"
	CodeUnknownRelease    ErrorCode = "unknown-release"
	CodeUnknownKey        ErrorCode = "unknown-key"
	CodeNoAccounts        ErrorCode = "no-accounts"
	CodeNoConflict        ErrorCode = "no-conflict"
	CodeLocked            ErrorCode = "locked"
	CodeStoreUnreadable   ErrorCode = "store-unreadable"
	CodeInvalidFile       ErrorCode = "invalid-file"
	CodeInvalidPlatform   ErrorCode = "invalid-platform"
	CodeInvalidValue      ErrorCode = "invalid-value"
	CodeDamagedAccount    ErrorCode = "damaged-account"
	CodeDamagedState      ErrorCode = "damaged-state"
	CodeNewerFormat       ErrorCode = "newer-format"
	CodeChangedSince      ErrorCode = "changed-since"
	CodeUnexpectedRelease ErrorCode = "unexpected-release"
	CodeRolloutStopped    ErrorCode = "rollout-stopped"
	CodeGuarded           ErrorCode = "guarded"
	CodeNeedsConsent      ErrorCode = "needs-consent"
	CodeLinkRefused       ErrorCode = "link-refused"
	CodePermission        ErrorCode = "permission-denied"
	CodeDiskFull          ErrorCode = "disk-full"
	CodeSystem            ErrorCode = "system-error"
	CodeUnsupported       ErrorCode = "unsupported"
	CodeInterrupted       ErrorCode = "interrupted"
	CodeSuspended         ErrorCode = "suspended"
)

// WithCode gives an error a code, and leaves its text as it is.
func WithCode(code ErrorCode, err error) error {
	if err == nil {
		return nil
	}
	return &Error{Cause: err.Error(), Code: code, Err: err}
}

// CodeOf returns the code of an error, that of the first of several, or "" for nil.
func CodeOf(err error) ErrorCode {
	if err == nil {
		return ""
	}
	return cmp.Or(codeIn(err), CodeFailed)
}

// codeIn prefers a code that was given to one that the cause implies.
func codeIn(err error) ErrorCode {
	var inner []error
	switch e := err.(type) { //nolint:errorlint // this is the walk through the tree
	case *Error:
		if code := cmp.Or(e.Code, codeIn(e.Err)); code != "" || e.File == "" && e.Line == 0 {
			return code
		}
		return CodeInvalidFile
	case syscall.Errno:
		return errnoCode(e)
	case interface{ WrappedErrors() []error }: // from Join
		inner = e.WrappedErrors()
	case interface{ Unwrap() []error }:
		inner = e.Unwrap()
	case interface{ Unwrap() error }:
		return codeIn(e.Unwrap())
	}
	for _, err := range inner {
		if code := codeIn(err); code != "" {
			return code
		}
	}
	return ""
}

func errnoCode(errno syscall.Errno) ErrorCode {
	switch errno {
	case syscall.EACCES, syscall.EPERM, syscall.EROFS:
		return CodePermission
	case syscall.ENOSPC, syscall.EDQUOT:
		return CodeDiskFull
	case syscall.ENOENT, syscall.EEXIST, syscall.ENOTDIR, syscall.EISDIR, syscall.ENOTEMPTY, syscall.ELOOP, syscall.ENAMETOOLONG:
		return CodeInvalidFile
	}
	return CodeSystem
}
