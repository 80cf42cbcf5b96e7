package e2e

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/plan"
)

func readCheckout(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("..", name))
	must(t, err)
	return string(data)
}

// jsonKeys lists the keys that a struct's own tags give.
func jsonKeys(s *ast.StructType) map[string]bool {
	keys := map[string]bool{}
	for _, field := range s.Fields.List {
		if field.Tag != nil {
			key, _, _ := strings.Cut(reflect.StructTag(strings.Trim(field.Tag.Value, "`")).Get("json"), ",")
			keys[key] = true
		}
	}
	return keys
}

func TestEveryErrorInJSONHasACode(t *testing.T) {
	files, seen := token.NewFileSet(), 0
	must(t, filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") || strings.Contains(path, "node_modules") {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			s, ok := node.(*ast.StructType)
			if !ok {
				continue
			}
			keys := jsonKeys(s)
			for key := range keys {
				if code := strings.NewReplacer("error", "code", "Error", "Code").Replace(key); code != key {
					seen++
					if !keys[code] {
						t.Errorf("%s: %q has no %q beside it", files.Position(s.Pos()), key, code)
					}
				}
			}
		}
		return nil
	}))
	if seen < 10 {
		t.Errorf("only %d errors were found", seen)
	}
}

func TestEveryErrorCodeIsDocumented(t *testing.T) {
	_, table, _ := strings.Cut(readCheckout(t, "docs/reference/output.md"), "| `code` | Means |")
	codes := regexp.MustCompile(`ErrorCode = "(.*?)"`).FindAllStringSubmatch(readCheckout(t, "internal/format/text/code.go"), -1)
	for _, code := range codes {
		if !strings.Contains(table, "`"+code[1]+"`") {
			t.Errorf("docs/reference/output.md lacks the code %s", code[1])
		}
	}
	if len(codes) == 0 {
		t.Error("no code was found")
	}
}

func TestEveryFindingIsDocumented(t *testing.T) {
	page := readCheckout(t, "docs/reference/accounts.md")
	for _, kind := range plan.Kinds() {
		if !strings.Contains(page, "\n| `"+string(kind)+"` |") {
			t.Errorf("the table in docs/reference/accounts.md lacks the finding %s", kind)
		}
	}
}
