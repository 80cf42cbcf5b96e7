package state

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/plan/plantest"
)

// moveBase replaces one base, and returns the write of the store and that of an unedited file.
func moveBase(account plantest.Files, older, newer string) []plan.Step {
	change := TextChange{Current: Texts{TextID(newer): newer}, Successors: map[string]string{TextID(older): TextID(newer)}}
	p := account.Run(func(d *plan.Draft) {
		store, err := ReadTextStore(d)
		d.Fail(err)
		d.Fail(store.Write(d, change, "test"))
	})
	return append(p.Steps, update("a.md", older, newer))
}

// withEditsFarApart changes a text near both of its ends.
func withEditsFarApart(text string, n int) string {
	return fmt.Sprint(text[:100], "edit ", n, text[100:len(text)-100], "edit ", n, text[len(text)-100:])
}

func TestAnUpgradeCopiesNoTextThatTheAccountStores(t *testing.T) {
	older := noise(rand.New(rand.NewPCG(3, 4)), 20_000)
	newer := withEditsFarApart(older, 1)
	account := plantest.Files{}
	moveBase(account, "", older)
	before := len(account[TextStoreFile])
	steps := append(moveBase(account, older, newer), update("edited.md", older+"Our note.\n", newer+"Our note.\n"))
	raw := stored(steps...)
	if grown := len(raw) + len(account[TextStoreFile]) - before; grown > 1500 {
		t.Errorf("the record and the store take %d bytes more", grown)
	}
	got, err := read(raw, account)
	if err != nil || !reflect.DeepEqual(got.Steps, steps[1:]) {
		t.Errorf("the steps differ: %v", err)
	}
}

func TestATextStaysAsLongAsARecordMayNameIt(t *testing.T) {
	account, texts := plantest.Files{}, []string{strings.Repeat("A line.\n", 200)}
	moveBase(account, "", texts[0])
	name := func(n int) RecordName { return RecordName{Number: n, Run: "r", Command: "upgrade"} }
	upgrade := func() {
		n := len(texts)
		texts = append(texts, withEditsFarApart(texts[n-1], n))
		account[name(n).Path()] = stored(moveBase(account, texts[n-1], texts[n])...)
	}
	for range 4 {
		upgrade()
	}
	delete(account, name(1).Path())
	delete(account, name(3).Path()) // The texts of record 2 are reached through those of this one.
	upgrade()
	d := plan.NewDraft("/a", account)
	for _, n := range []int{2, 4, 5} {
		record, err := ReadRecord(d, name(n))
		if err != nil || record.Steps[0].Before.Data != texts[n-1] || record.Steps[0].After.Data != texts[n] {
			t.Errorf("record %d: %v", n, err)
		}
	}
	store, _ := ReadTextStore(d)
	if _, kept := store.Get(TextID(texts[0])); kept {
		t.Error("a text that only a dropped record named is still stored")
	}
}

func TestDeltasThatLeadInACircleGiveNoText(t *testing.T) {
	store := newTextStore(Texts{"a until 1 from b": `{"size":0}`, "b until 1 from a": `{"size":0}`})
	if _, ok := store.Get("a"); ok {
		t.Error("it gave a text")
	}
}
