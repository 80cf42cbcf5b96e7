package main

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
)

const modulePath = "github.com/sitedesk/sitedesk-account/"

// source holds what reflection cannot tell about a package.
type source struct {
	comments  map[string]string   // by "Type" or "Type.Field"
	constants map[string][]string // the string constants of each type, in order
}

// sourceOf reads the package that declares a type.
func (g *generator) sourceOf(t reflect.Type) source {
	dir, ours := strings.CutPrefix(t.PkgPath(), modulePath)
	if s, read := g.sources[dir]; read || !ours {
		return s
	}
	s := source{map[string]string{}, map[string][]string{}}
	names, err := filepath.Glob(filepath.Join(g.checkout, dir, "*.go"))
	if err != nil || len(names) == 0 {
		g.failf("there is no source in %s; run this from the top of the checkout", dir)
	}
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		if err != nil {
			g.failf("%w", err)
			continue
		}
		for _, decl := range file.Decls {
			if decl, ok := decl.(*ast.GenDecl); ok {
				s.add(decl)
			}
		}
	}
	g.sources[dir] = s
	return s
}

func (s source) add(decl *ast.GenDecl) {
	for _, spec := range decl.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			s.comments[spec.Name.Name] = cmp.Or(spec.Doc, decl.Doc).Text()
			if structure, ok := spec.Type.(*ast.StructType); ok {
				for _, field := range structure.Fields.List {
					for _, name := range field.Names {
						s.comments[spec.Name.Name+"."+name.Name] = field.Doc.Text() + field.Comment.Text()
					}
				}
			}
		case *ast.ValueSpec:
			typ, named := spec.Type.(*ast.Ident)
			for _, value := range spec.Values {
				if literal, ok := value.(*ast.BasicLit); ok && named && decl.Tok == token.CONST && literal.Kind == token.STRING {
					text, _ := strconv.Unquote(literal.Value) // the parser accepted it
					s.constants[typ.Name] = append(s.constants[typ.Name], text)
				}
			}
		}
	}
}
