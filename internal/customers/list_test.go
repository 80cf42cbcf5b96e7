package customers

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/sitedesk/sitedesk-account/internal/testenv"
)

func read(content string) (*List, error) {
	list, err := Read("list", strings.NewReader(content), []string{"company_name"})
	if err != nil {
		return nil, err
	}
	return list, list.Err()
}

func describe(list *List) string {
	var all []string
	for _, c := range list.Customers {
		plugins := fmt.Sprint(c.Plugins)
		if c.Plugins == nil {
			plugins = "-"
		}
		all = append(all, strings.Join([]string{c.Account, c.Role, c.Tier, c.Owner, plugins, c.Values["company_name"]}, "|"))
	}
	return strings.Join(all, "\n")
}

func TestEveryWayToSaveAListGivesTheSameCustomers(t *testing.T) {
	const plain = "account,role,tier,plugins,owner,company_name\n" +
		"007,,trial,\"billing,calendar\",,\"Müller & Söhne, \"\"the\"\" firm\"\n" +
		"house,house,,none,ops:ops,\n" +
		"bolt,client,pro,,,Bolt\n"
	const want = "007||trial||[billing calendar]|Müller & Söhne, \"the\" firm\nhouse|house||ops:ops|[]|\nbolt|client|pro||-|Bolt"
	semicolons := "account;role;tier;plugins;owner;company_name\n" +
		"007;;trial;billing, calendar;;\"Müller & Söhne, \"\"the\"\" firm\"\nhouse;house;;none;ops:ops;\nbolt;client;pro;;;Bolt\n"
	tabs := strings.ReplaceAll(semicolons, ";", "\t")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(tabs)
	header, rows, _ := strings.Cut(plain, "\n")
	for name, content := range map[string]string{
		"plain":             plain,
		"semicolons":        semicolons,
		"tabs":              tabs,
		"UTF-16":            utf16,
		"a mark and CRLF":   "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"CR":                strings.ReplaceAll(plain, "\n", "\r"),
		"no last line end":  strings.TrimSuffix(plain, "\n"),
		"headings as typed": " Account ,ROLE, Tier,Plugins\u00a0,Owner,\"Company\nName\"\n" + rows,
		"empty rows":        "\n" + strings.ReplaceAll(plain, "\n", "\n,,, ,,\n\n"),
		"padded rows":       strings.ReplaceAll(plain, "\n", ",,\n"),
		"titles":            "[Draft] Our \"best\" customers, 2026\nAccount,,,,,\n\n" + plain,
		"a separator line":  "sep=;\n" + semicolons,
		"a repeated header": plain + "\ufeff" + header + "\n",
		"spaces and case":   strings.NewReplacer("007,", " 007 ,", ",house", ", House", `,"billing,`, `, "billing | billing; `).Replace(plain),
		"JSON": `[{"account": "007", "tier": "trial", "plugins": ["billing", "calendar"], "companyName": "M\u00fcller & Söhne, \"the\" firm"},
			{"Account": "house", "role": "house", "tier": null, "plugins": [], "owner": "ops:ops"}, {},
			{"account": "bolt", "role": "client", "tier": "pro", "plugins": "", "company_name": "Bolt"}]`,
	} {
		list, err := read(content)
		if err != nil || describe(list) != want || len(list.Unused) > 0 {
			t.Errorf("%s: %v\n%+v", name, err, list)
		}
	}
}

func TestUnusedColumnsAreNamedOnce(t *testing.T) {
	for content, want := range map[string]string{
		"Notes;account;Phone;Notes;\nx;a;;y;\nx;b;;y;z\n":                      "[Notes Phone column 5]",
		"Account;\naccount;Notes\na;x\nb;y\n":                                  "[Notes]",
		`[{"account": "a", "address": {}}, {"account": 1.50, "address": [1]}]`: "[address]",
	} {
		if list, err := read(content); err != nil || fmt.Sprint(list.Unused) != want || len(list.Customers) != 2 {
			t.Errorf("%s: %+v, %v", content, list, err)
		}
	}
}

func TestEveryFaultIsReportedWithItsRow(t *testing.T) {
	_, err := read("Customers\naccount,role,company_name\n" +
		"acme,,\"two\nlines\"\n" +
		"../up\n.hidden\nzero\u200bwidth\n,client\nACME\nbolt,admin\ncork,,M\xfcller\ndune,,Dune, Ltd\nelm,,5\" nails\n1.23457E+11\n" +
		strings.Repeat("x", 256) + "\nfine\nopen,,\"never closed\nlast\n")
	want := []string{
		`list:5: row 4: "../up" cannot be`, `list:6: row 5: ".hidden" cannot be`, `list:7: row 6: "zero\u200bwidth" cannot be`,
		"list:8: row 7: it names no account", `list:9: row 8: the account "ACME" is in row 3 already`,
		`list:10: row 9: "admin" is no role`, `list:11: row 10: "M\xfcller" is not UTF-8`,
		`list:12: row 11: its cell 4, "Ltd", is beyond`, "list:13: row 12: it has a quote", "list:14: row 13: the name",
		"list:15: row 14: the account's name has 256 bytes", "list:17: row 16: it has a quote",
	}
	got := strings.Split(err.Error(), "\n")
	if len(got) != len(want) {
		t.Fatal(err)
	}
	for i := range want {
		if !strings.HasPrefix(got[i], want[i]) {
			t.Errorf("%s\nwant %s", got[i], want[i])
		}
	}
}

func TestWhatIsNoList(t *testing.T) {
	for content, want := range map[string]string{
		" \n":                                "list: it is empty",
		"name,tier\nacme,pro\n":              `list:1: it has no header with a column "account"`,
		"account,tier,Tier\n":                `list:1: it has the column "tier" twice`,
		"account,tier\nacme;pro\n":           `list:2: "acme;pro" cannot be`,
		"PK\x03\x04\x14":                     "list: it is a workbook",
		"a\x00c\x00":                         "list:1: it starts with a NUL byte",
		`{"account": "a"}`:                   "list:1: it is not a JSON array",
		"[\n{\"account\": \"a\"},\n]":        "list:3: it is not valid JSON",
		"\n [{\"account\": \"a\"},\n 7]":     "list:3: row 2: it is not an object",
		`[{"account": "a", "Account": "b"}]`: `list:1: it has "account" twice`,
		`[{"account": "a"}, {"account": "b", "tier": ["pro"]}]`: `list:1: row 2: "tier" is not text`,
		`[{"account": "a", "plugins": [1]}]`:                    `list:1: "plugins" is not text`,
		"[{\"account\": \"a\", \"tier\": \"\xe9\"}]":            `list:1: "\xe9" is not UTF-8`,
	} {
		if _, err := read(content); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: %v\nwant %s", content, err, want)
		}
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestLimits(t *testing.T) {
	testenv.Long(t)
	if _, err := read("account\n" + strings.Repeat("a\n", MaxRows+1)); err == nil || !strings.Contains(err.Error(), "more than 1000000 rows") {
		t.Errorf("too many rows: %.200v", err)
	}
	if _, err := read("account\n" + strings.Repeat("a\n", maxFaults+3)); !strings.HasSuffix(err.Error(), "list: it has 2 further faults") {
		t.Errorf("too many faults: %.200v", err)
	}

	file, err := os.Create(filepath.Join(t.TempDir(), "sparse"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if err := file.Truncate(MaxBytes + 1); err != nil {
		t.Fatal(err)
	}
	for _, r := range []io.Reader{file, endless{}} {
		if _, err := Read("list", r, nil); err == nil || !strings.Contains(err.Error(), "larger than 256 MiB") {
			t.Errorf("%T: %v", r, err)
		}
	}
	if offset, _ := file.Seek(0, io.SeekCurrent); offset != 0 {
		t.Errorf("%d bytes of a file that is too large were read", offset)
	}
}

func FuzzRead(f *testing.F) {
	f.Add("title\naccount;plugins\n\"a\nb\";x,y\n")
	f.Add(` [{"account": "a", "plugins": ["b"]}, 1]`)
	f.Fuzz(func(t *testing.T, content string) {
		list, _ := read(content)
		if list == nil {
			return
		}
		for _, c := range list.Customers {
			if c.Account != filepath.Base(c.Account) || c.Account[0] == '.' || c.Line < 1 {
				t.Errorf("%+v", c)
			}
		}
	})
}
