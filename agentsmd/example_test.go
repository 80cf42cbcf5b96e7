package agentsmd_test

import (
	"fmt"
	"log"

	"github.com/sitedesk/sitedesk-account/agentsmd"
)

func Example() {
	file, err := agentsmd.Parse("- **specialists:writer**: Letters only.\n\nAsk before you send.\n")
	if err != nil {
		log.Fatal(err)
	}
	name, description := agentsmd.Describe("---\nname: scout\ndescription: >\n  Finds\n  leads.\n---\n")
	fmt.Print(file.Edit(nil, []agentsmd.Entry{agentsmd.NewEntry(name, description)}))
	// Output:
	// - **specialists:writer**: Letters only.
	// - **specialists:scout**: Finds leads.
	//
	// Ask before you send.
}
