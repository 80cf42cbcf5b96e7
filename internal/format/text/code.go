package text

import "errors"

// ErrorCode names a kind of error for programs. Later releases add codes, and change none.
type ErrorCode string

// The codes.
const (
	CodeFailed            ErrorCode = "failed" // no other code fits
	CodeUsage             ErrorCode = "usage"
	CodeUnknownAccount    ErrorCode = "unknown-account"
	CodeUnknownSpecialist ErrorCode = "unknown-specialist"
	CodeUnknownPlugin     ErrorCode = "unknown-plugin"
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
	CodeUnsupported       ErrorCode = "unsupported"
	CodeInterrupted       ErrorCode = "interrupted"
)

// WithCode gives an error a code, and leaves its text as it is.
func WithCode(code ErrorCode, err error) error {
	if err == nil {
		return nil
	}
	return &Error{Cause: err.Error(), Code: code, Err: err}
}

// CodeOf returns the first code in an error's tree, or "" for nil.
func CodeOf(err error) ErrorCode {
	if err == nil {
		return ""
	}
	code := CodeFailed
	for fault := (*Error)(nil); errors.As(err, &fault); err = fault.Err {
		if fault.Code != "" {
			return fault.Code
		}
		if fault.Line > 0 {
			code = CodeInvalidFile
		}
	}
	return code
}
