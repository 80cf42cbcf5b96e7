// Command ifheader reports each if or switch statement whose header does
// something that its condition does not use. Such a step is easy to overlook.
package main

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
)

func main() {
	flag.Parse()
	failed := false
	for _, name := range flag.Args() {
		found, err := check(name, nil)
		if err != nil {
			found = []string{err.Error()}
		}
		for _, line := range found {
			fmt.Fprintln(os.Stderr, line)
			failed = true
		}
	}
	if failed {
		os.Exit(1)
	}
}

// check returns a message for each such header in a file. With a nil source, it reads the file.
func check(name string, source any) ([]string, error) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, name, source, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	var found []string
	for node := range ast.Preorder(file) {
		step, condition := header(node)
		if step != nil && !feeds(step, condition) {
			position := files.Position(step.Pos())
			found = append(found, position.String()+": the condition does not use this step; put it on a line of its own")
		}
	}
	return found, nil
}

// header returns the step before a statement's condition, and the expressions that decide the statement.
func header(node ast.Node) (step ast.Stmt, condition []ast.Expr) {
	switch statement := node.(type) {
	case *ast.IfStmt:
		return statement.Init, []ast.Expr{statement.Cond}
	case *ast.SwitchStmt:
		if statement.Tag != nil {
			condition = append(condition, statement.Tag)
		}
		for _, clause := range statement.Body.List {
			condition = append(condition, clause.(*ast.CaseClause).List...)
		}
		return statement.Init, condition
	}
	return nil, nil
}

// feeds reports whether a step assigns something that the condition reads.
func feeds(step ast.Stmt, condition []ast.Expr) bool {
	assignment, ok := step.(*ast.AssignStmt)
	if !ok {
		return false
	}
	assigned := map[string]bool{}
	for _, target := range assignment.Lhs {
		assigned[types.ExprString(target)] = true
	}
	for _, part := range condition {
		for node := range ast.Preorder(part) {
			if expr, ok := node.(ast.Expr); ok && assigned[types.ExprString(expr)] {
				return true
			}
		}
	}
	return false
}
