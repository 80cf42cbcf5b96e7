package templates_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/sitedesk/sitedesk-account/templates"
)

// A platform is validated whole, and the error has a line for each fault.
func ExampleLoad() {
	dir, _ := os.MkdirTemp("", "platform")
	defer os.RemoveAll(dir)
	_ = os.MkdirAll(filepath.Join(dir, "plugins/billing"), 0o755)
	_ = os.WriteFile(filepath.Join(dir, "plugins/billing/owned.json"), []byte(`{"files": "rates.json"}`), 0o644)

	_, err := templates.Load(dir)
	fmt.Println(strings.TrimPrefix(err.Error(), dir))
	// Output: /plugins/billing/owned.json:1: "files" is not a list; write it as ["NAME", ...]
}
