package specialist

import (
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// StoreKey is the member of StoreFile that lists the disabled specialists' files.
const StoreKey = "disabled"

// ParseStore reads StoreFile. The names are sorted, and there are none after an error.
func ParseStore(raw string) (doc jsonedit.Doc, names Names, err error) {
	if doc, err = jsonedit.ParseObject(raw); err != nil {
		return doc, nil, text.InFile(StoreFile, err)
	}
	list := jsonedit.Member(doc.Root(), StoreKey)
	if list.Exists() && !list.IsArray() {
		return doc, nil, text.InFile(StoreFile, doc.Fault(list, `"disabled" is not a list`, ""))
	}
	for _, entry := range jsonedit.Children(list) {
		if name, ok := StoredName(entry.Str); ok {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return doc, slices.Compact(names), nil
}
