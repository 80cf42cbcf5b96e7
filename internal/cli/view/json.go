package view

import (
	"fmt"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// Show prints a command's one result: under --json the document, else what asText prints.
func (ui *Console) Show(document any, asText func()) {
	if ui.JSON {
		ui.PrintJSON(document)
	} else {
		asText()
	}
}

// PrintJSON writes the command's one document.
func (ui *Console) PrintJSON(document any) {
	ui.wroteJSON = true
	ui.Printf("%s\n", jsonedit.Marshal(document))
}

// Failure is the document of a command that failed before it had a result.
type Failure struct {
	Error string         `json:"error"`
	Code  text.ErrorCode `json:"code"`
}

func failure(err error) Failure { return Failure{err.Error(), text.CodeOf(err)} }

// ShowFailure prints a Failure under --json, unless the command has printed its document.
func (ui *Console) ShowFailure(err error) {
	if ui.JSON && !ui.wroteJSON {
		ui.PrintJSON(failure(err))
	}
}

// List is Show for a result that comes an element at a time, so that its size does not matter.
type List struct {
	ui   *Console
	key  string
	head string // the members before the list, each with its comma
	tail string // those after the summary, each after its comma
	open bool
}

// NewList starts a document whose elements stand under this key.
func (ui *Console) NewList(key string) *List { return &List{ui: ui, key: key} }

// Add shows an element.
func (l *List) Add(element any, asText func()) {
	if !l.ui.JSON {
		asText()
		return
	}
	if l.open {
		l.ui.Printf(",")
	}
	l.start()
	l.ui.Printf("\n%s", jsonedit.Marshal(element))
}

func (l *List) start() {
	if !l.open {
		l.open, l.ui.wroteJSON = true, true
		l.ui.Printf(`{%s%q:[`, l.head, l.key)
	}
}

// Also adds a member that follows the summary.
func (l *List) Also(key string, value any) {
	l.tail += fmt.Sprintf(",%q:%s", key, jsonedit.Marshal(value))
}

// Close shows the summary, with the error of the run as a whole.
func (l *List) Close(summary any, err error, asText func()) {
	l.ui.StopProgress()
	if !l.ui.JSON {
		asText()
		return
	}
	l.start()
	l.ui.Printf("\n"+`],"summary":%s%s`, jsonedit.Marshal(summary), l.tail)
	if err != nil {
		l.ui.Printf(",%s\n", jsonedit.Marshal(failure(err))[1:])
	} else {
		l.ui.Printf("}\n")
	}
}
