package state

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/plan/plantest"
)

var recordName = RecordName{Number: 1, Run: "r", Command: "test"}

func file(data string) *plan.File { return &plan.File{Data: data, Mode: plan.PrivateMode} }

func update(path, before, after string) plan.Step {
	return plan.Step{Change: plan.Change{Path: path, Op: plan.Update}, Before: file(before), After: file(after)}
}

func stored(steps ...plan.Step) string {
	raw, _ := NewEncoder().Marshal(Record{Header: Header{Run: "r"}, Steps: steps})
	return raw
}

func read(raw string, others plantest.Files) (Record, error) {
	files := plantest.Files{recordName.Path(): raw}
	maps.Copy(files, others)
	return ReadRecord(plan.NewDraft("/a", files), recordName)
}

// noise does not compress, and is not UTF-8.
func noise(r *rand.Rand, n int) string {
	data := make([]byte, n)
	for i := range data {
		data[i] = byte(r.Uint32())
	}
	return string(data)
}

func TestRecordGivesEveryByteBack(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		texts := []string{"", strings.Repeat("ab", r.IntN(400)), noise(r, r.IntN(600))}
		variant := func() string {
			base := texts[r.IntN(len(texts))]
			from := r.IntN(len(base) + 1)
			texts = append(texts, base[:from]+noise(r, r.IntN(3)*r.IntN(200))+base[from+r.IntN(len(base)-from+1)/2:])
			return texts[r.IntN(len(texts))]
		}
		var steps []plan.Step
		for i := range 1 + r.IntN(5) {
			steps = append(steps, update(fmt.Sprint("caf\xe9/", i), variant(), variant()))
		}
		raw := stored(steps...)
		if got, err := read(raw, nil); err != nil || !reflect.DeepEqual(got.Steps, steps) || !json.Valid([]byte(raw)) {
			t.Fatalf("%v\n%s", err, raw)
		}
	}
}

// forged is a record with a right checksum.
func forged(steps, body string) string {
	return fmt.Sprintf("{\"format\":3,\"run\":\"r\",\"steps\":[%s],\"crc32\":%d,\n%s", steps, crc32.ChecksumIEEE([]byte(body)), body)
}

func TestRecordIsCheckedLikeAnyInput(t *testing.T) {
	const step, side = `{"path":"a","op":"create"}`, `"files":[{"after":{"mode":"0644","text":0}}],`
	if _, err := read(forged(step, side+`"texts":[{"size":1,"data":"x"}]}`), nil); err != nil {
		t.Fatal(err)
	}
	sound := stored(update("a", "old", "new"))
	for name, raw := range map[string]string{
		"cut":          sound[:len(sound)-9],
		"flipped":      strings.Replace(sound, "old", "odd", 1),
		"reformatted":  strings.Replace(sound, ":3", ": 3", 1),
		"outside":      strings.Replace(sound, `"a"`, `"../a"`, 1),
		"own file":     strings.Replace(sound, `"a"`, `"`+FormatFile+`"`, 1),
		"setuid":       forged(step, strings.Replace(side, "0644", "4755", 1)+`"texts":[{"size":0}]}`),
		"no such text": forged(step, side+`"texts":[]}`),
		"no sides":     forged(step, `"files":[{}],"texts":[]}`),
		"wrong size":   forged(step, side+`"texts":[{"size":2,"data":"x"}]}`),
		"lost text":    forged(step, side+`"texts":[{"size":1,"stored":"`+TextID("x")+`"}]}`),
		"own base":     forged(step, side+`"texts":[{"size":1,"head":1}]}`),
		"too large":    forged(step, side+`"texts":[{"size":300000000,"deflate":"AA=="}]}`),
	} {
		if _, err := read(raw, nil); text.CodeOf(err) != text.CodeDamagedState {
			t.Errorf("%s: %v", name, err)
		}
	}
	if _, err := read(strings.Replace(sound, ":3", ":4", 1), nil); !errors.Is(err, ErrNewerFormat) {
		t.Error(err)
	}
}

func FuzzRecordBody(f *testing.F) {
	account := plantest.Files{}
	long := strings.Repeat("line\n", 300)
	moveBase(account, "", long)
	_, body, _ := strings.Cut(stored(moveBase(account, long, "first\n"+long+"last\n")...), "\n")
	f.Add(body, account[TextStoreFile])
	f.Fuzz(func(t *testing.T, body, store string) {
		steps := `{"path":"` + TextStoreFile + `","op":"update"},{"path":"a.md","op":"update"}`
		record, err := read(forged(steps, body), plantest.Files{TextStoreFile: store})
		if err == nil && (record.Steps[0].Before.Mode|record.Steps[0].After.Mode) > 0o777 {
			t.Error(record)
		}
	})
}

func TestOlderRecordThatSaysTheSameIsNotRewritten(t *testing.T) {
	type record struct {
		Versioned
		Says string `json:"says"`
	}
	for format := 1; format < Format; format++ {
		files := plantest.Files{"r.json": Marshal(record{Versioned{format}, "a"}), "r.texts": "sitedesk-texts 2\n\"k\" 1\na\n"}
		for says, steps := range map[string]int{"a": 0, "b": 2} {
			p := maps.Clone(files).Run(func(d *plan.Draft) {
				d.Fail(Write(d, "r.json", record{Current(), says}, "test", plan.Main))
				d.Fail(WriteTexts(d, "r.texts", Texts{"k": says}, "test", plan.Main))
			})
			if len(p.Steps) != steps {
				t.Errorf("format %d, %s: %v", format, says, p.Steps)
			}
		}
	}
}

func TestOneAccountsStepsNeverStandInForAnothers(t *testing.T) {
	e := NewEncoder()
	for _, path := range []string{"a", "b", "a"} { // the same texts, and so the same fingerprint
		raw, _ := e.Marshal(Record{Header: Header{Run: "r"}, Steps: []plan.Step{update(path, "old", "new")}})
		if got, err := read(raw, nil); err != nil || got.Steps[0].Path != path {
			t.Error(got, err)
		}
	}
}

func TestReleasesAreFoundBehindAReasonOfAnyLength(t *testing.T) {
	for _, why := range []string{"", `,"steps":[`, strings.Repeat("long ", 200)} {
		raw, _ := Encoder{}.Marshal(Record{Header: Header{Run: "r", Why: why, Releases: []string{"a", "b"}}, Steps: []plan.Step{update("f", "", "x")}})
		if got := ReadReleases(plan.NewDraft("/a", plantest.Files{recordName.Path(): raw}), recordName); strings.Join(got, " ") != "a b" {
			t.Errorf("%q: %v", why, got)
		}
	}
}
