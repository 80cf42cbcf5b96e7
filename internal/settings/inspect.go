package settings

import (
	"errors"
	"io/fs"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/format/yamledit"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// maxFindings bounds the report of one account; `settings lint` warns of all.
const maxFindings = 10

// Inspect reports an account's settings file that does not parse, or that holds
// values of the wrong type.
func Inspect(d *plan.Draft) {
	file := read(d, ValuesPath, ValuesPath)
	if errors.Is(file.Err, fs.ErrNotExist) {
		return
	}
	values, err := file.document()
	if err != nil {
		reportInvalid(d, ValuesPath, err)
		return
	}
	defaults, err := read(d, DefaultsPath, DefaultsPath).optional().document()
	if err != nil {
		reportInvalid(d, DefaultsPath, err)
		return
	}
	found := 0
	leaves(values.Root, nil, func(path []string, f yamledit.Field) {
		if isBlank(f.Value) || found == maxFindings {
			return
		}
		if err := checkTypeAt(path, f.Value, defaults.Root); err != nil {
			found++
			d.Report(plan.SettingsInvalid, ValuesPath, f.Line, err.Error()+"; correct it, or delete it to get the default")
		}
	})
}

func reportInvalid(d *plan.Draft, path string, err error) {
	line, message := 0, err.Error()
	if fault, ok := errors.AsType[*text.Error](err); ok {
		line, message = fault.Line, (&text.Error{Cause: fault.Cause, Cure: fault.Cure}).Error()
	}
	d.Report(plan.SettingsInvalid, path, line, message)
}
