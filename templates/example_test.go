package templates_test

import (
	"fmt"

	"github.com/sitedesk/sitedesk-account/templates"
)

func ExampleDefaults() {
	fmt.Println(templates.Defaults().Specialists())
	// Output: [archivist personal-assistant researcher writer]
}
