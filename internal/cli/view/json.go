package view

import "github.com/sitedesk/sitedesk-account/internal/format/jsonedit"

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
	Error string `json:"error"`
}

// ShowFailure prints a Failure under --json, unless the command has printed its document.
func (ui *Console) ShowFailure(err error) {
	if ui.JSON && !ui.wroteJSON {
		ui.PrintJSON(Failure{err.Error()})
	}
}

// List is Show for a result that comes an element at a time, so that its size does not matter.
type List struct {
	ui   *Console
	key  string
	head string // the members before the list, each with its comma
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

// Close shows the summary, with the error of the run as a whole.
func (l *List) Close(summary any, err error, asText func()) {
	l.ui.StopProgress()
	if !l.ui.JSON {
		asText()
		return
	}
	l.start()
	l.ui.Printf("\n"+`],"summary":%s`, jsonedit.Marshal(summary))
	if err != nil {
		l.ui.Printf(",%s\n", jsonedit.Marshal(Failure{err.Error()})[1:])
	} else {
		l.ui.Printf("}\n")
	}
}
