package reconcile

import (
	"go/ast"
	"go/parser"
	"go/token"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/plan"
)

func TestEveryKindHasAPublicConstant(t *testing.T) {
	file, err := parser.ParseFile(token.NewFileSet(), "constants.go", nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	public := map[string]bool{}
	for node := range ast.Preorder(file) {
		if spec, ok := node.(*ast.ValueSpec); ok {
			public[strings.ToLower(spec.Names[0].Name)] = true
		}
	}
	for _, kind := range plan.Kinds() {
		if !public["kind"+strings.ReplaceAll(string(kind), "-", "")] {
			t.Errorf("constants.go lacks the kind %s", kind)
		}
	}
}
