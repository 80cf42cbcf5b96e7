package state

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// Texts are texts by name, kept in one file whose name ends in ".texts". Reading
// one copies and decodes nothing.
//
// After the line "sitedesk-texts FORMAT" come the members in name order: a line
// with the quoted name and the length, then the text and a newline.
type Texts map[string]string

const (
	textsMagic       = "sitedesk-texts "
	firstTextsFormat = 2 // its files differ from today's only in their first line
)

// ReadTexts reads a file of texts. An absent one is empty. The map is never nil.
func ReadTexts(d *plan.Draft, name string) (Texts, error) {
	raw, exists, err := d.Read(name)
	if !exists || err != nil {
		return Texts{}, err
	}
	if texts, ok := parseTexts(raw); ok {
		return texts, nil
	}
	first, _, _ := strings.Cut(raw, "\n")
	if format, _ := strconv.Atoi(strings.TrimPrefix(first, textsMagic)); format > Format {
		return Texts{}, newerFormat(name, format)
	}
	return Texts{}, &text.Error{
		File: name, Code: text.CodeDamagedState,
		Cause: "this record is damaged: its texts do not have the lengths that it gives",
		Cure:  "restore it from a backup, or delete it and give --base, which gives up the undo of past upgrades",
	}
}

// WriteTexts plans a file of texts, or with none its removal. A file of an older
// format that has the same texts stays.
func WriteTexts(d *plan.Draft, name string, texts Texts, why string, phase plan.Phase) error {
	if len(texts) == 0 {
		return d.Remove(name, why, phase)
	}
	data := texts.marshal()
	old, _, _ := d.Read(name)
	if rest, ok := strings.CutPrefix(old, textsHeader(firstTextsFormat)); ok && strings.HasSuffix(data, rest) &&
		len(old) == len(data) {
		return nil
	}
	return d.Write(plan.Put{Path: name, Data: data, Why: why, Phase: phase})
}

func textsHeader(format int) string { return textsMagic + strconv.Itoa(format) + "\n" }

func memberHeader(name string, size int) string {
	return quote(name) + " " + strconv.Itoa(size) + "\n"
}

// quote is strconv.QuoteToASCII, which is slow for the hundreds of plain ids that one upgrade handles.
func quote(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		return strconv.QuoteToASCII(name)
	}
	return `"` + name + `"`
}

func (t Texts) marshal() string {
	parts := append(make([]string, 0, 1+3*len(t)), textsHeader(Format))
	for _, name := range slices.Sorted(maps.Keys(t)) {
		parts = append(parts, memberHeader(name, len(t[name])), t[name], "\n")
	}
	return strings.Join(parts, "")
}

// parseTexts accepts only what marshal writes.
func parseTexts(raw string) (Texts, bool) {
	rest, ok := strings.CutPrefix(raw, textsHeader(Format))
	if !ok {
		rest, ok = strings.CutPrefix(raw, textsHeader(firstTextsFormat))
	}
	texts, previous := Texts{}, ""
	for ok && rest != "" {
		line, body, _ := strings.Cut(rest, "\n")
		space := max(strings.LastIndexByte(line, ' '), 0)
		name, _ := strconv.Unquote(line[:space])
		size, _ := strconv.Atoi(strings.TrimSpace(line[space:]))
		ok = size >= 0 && size < len(body) && body[size] == '\n' && line+"\n" == memberHeader(name, size) &&
			(name > previous || len(texts) == 0)
		if ok {
			texts[name], previous, rest = body[:size], name, body[size+1:]
		}
	}
	return texts, ok
}
