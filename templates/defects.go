package templates

import (
	"errors"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// Defect is one finding of the lint.
type Defect struct {
	File    string `json:"file"`
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
	Refused bool   `json:"refused"` // loading refuses the platform for it; otherwise it only warns
}

func defectOf(err error) Defect {
	fault, ok := errors.AsType[*text.Error](err)
	if !ok {
		return Defect{Message: err.Error()}
	}
	return Defect{File: fault.File, Line: fault.Line, Message: (&text.Error{Cause: fault.Cause, Cure: fault.Cure}).Error()}
}

func causeOf(err error) string {
	if fault, ok := errors.AsType[*text.Error](err); ok {
		return fault.Cause
	}
	return err.Error()
}

func cureOf(err error) string {
	if fault, ok := errors.AsType[*text.Error](err); ok {
		return fault.Cure
	}
	return ""
}
