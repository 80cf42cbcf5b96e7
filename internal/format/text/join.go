package text

import (
	"strings"

	"github.com/hashicorp/go-multierror"
)

// Join makes one error of several, one a line, or nil of none.
func Join(errs []error) error {
	if len(errs) == 0 {
		return nil
	}
	all := multierror.Append(nil, errs...)
	all.ErrorFormat = func(errs []error) string {
		lines := make([]string, len(errs))
		for i, err := range errs {
			lines[i] = err.Error()
		}
		return strings.Join(lines, "\n")
	}
	return all.ErrorOrNil()
}
