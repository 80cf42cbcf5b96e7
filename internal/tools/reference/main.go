// Command reference prints the manual's page of commands from their own help.
// With -share it writes the man pages and completions instead.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
)

func main() {
	share := flag.String("share", "", "write the man pages and completions to this `directory`, laid out like /usr/share")
	version := flag.String("version", "", "the version that the man pages name")
	flag.Parse()
	commands := referenceCommands(*version)
	var err error
	if *share == "" {
		_, err = fmt.Print(referencePage(commands))
	} else {
		err = writeShare(*share, commands)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func writeShare(dir string, commands []*cobra.Command) error {
	root := commands[0]
	var bash, zsh, fish bytes.Buffer
	err := errors.Join(root.GenBashCompletionV2(&bash, true), root.GenZshCompletion(&zsh), root.GenFishCompletion(&fish, true))
	files := map[string]string{
		"bash-completion/completions/" + view.Program:         bash.String(),
		"zsh/vendor-completions/_" + view.Program:             zsh.String(),
		"fish/vendor_completions.d/" + view.Program + ".fish": fish.String(),
	}
	for _, cmd := range commands {
		files["man/man1/"+manName(cmd)+".1"] = manPage(cmd)
	}
	for name, content := range files {
		name = filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(content), 0o644))
	}
	return err
}
