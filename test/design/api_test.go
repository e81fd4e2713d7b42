package design

import (
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "add new names to api.txt")

func isPublic(folder string) bool {
	return inProduct(folder) && !matches("cmd/...", folder) && !slices.Contains(strings.Split(folder, "/"), "internal")
}

func TestExportedNamesAreThoseListed(t *testing.T) {
	var now []string
	for folder, files := range sources(t, parser.SkipObjectResolution, isPublic) {
		for _, file := range files {
			for _, declaration := range file.Decls {
				for _, line := range exports(declaration) {
					now = append(now, folder+": "+line)
				}
			}
		}
	}
	text, err := os.ReadFile("api.txt")
	if err != nil {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	if *update {
		promised = slices.Compact(slices.Sorted(slices.Values(slices.Concat(promised, now))))
		if err := os.WriteFile("api.txt", []byte(strings.Join(promised, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for _, line := range promised {
		if !slices.Contains(now, line) {
			t.Errorf("promised, and now gone or changed: %s", line)
		}
	}
	for _, line := range now {
		if !slices.Contains(promised, line) {
			t.Errorf("newly exported: %s\nUnexport it, or promise it for good with: go test ./test/design -update", line)
		}
	}
}

// exports returns a line for each exported name in a declaration.
func exports(declaration ast.Decl) (lines []string) {
	switch d := declaration.(type) {
	case *ast.FuncDecl:
		receiver := ""
		if d.Recv != nil {
			if receiver = types.ExprString(d.Recv.List[0].Type); !token.IsExported(strings.TrimPrefix(receiver, "*")) {
				return nil
			}
			receiver = "(" + receiver + ") "
		}
		if d.Name.IsExported() {
			lines = append(lines, strings.TrimSuffix("func "+receiver+d.Name.Name+typeList(d.Type.Params)+" "+typeList(d.Type.Results), " ()"))
		}
	case *ast.GenDecl:
		for _, spec := range d.Specs {
			switch s := spec.(type) {
			case *ast.TypeSpec:
				lines = append(lines, typeExports(s)...)
			case *ast.ValueSpec:
				lines = append(lines, valueExports(d.Tok, s)...)
			}
		}
	}
	return lines
}

// typeList leaves out the names of parameters, which no caller depends on.
func typeList(fields *ast.FieldList) string {
	var list []string
	if fields != nil {
		for _, field := range fields.List {
			list = append(list, slices.Repeat([]string{types.ExprString(field.Type)}, max(len(field.Names), 1))...)
		}
	}
	return "(" + strings.Join(list, ", ") + ")"
}

func valueExports(kind token.Token, s *ast.ValueSpec) (lines []string) {
	for i, name := range s.Names {
		line := kind.String() + " " + name.Name
		if s.Type != nil {
			line += " " + types.ExprString(s.Type)
		}
		if kind == token.CONST && i < len(s.Values) {
			line += " = " + types.ExprString(s.Values[i])
		}
		if name.IsExported() {
			lines = append(lines, line)
		}
	}
	return lines
}

// typeExports gives each field its tag, so that the list holds the JSON's names too.
func typeExports(s *ast.TypeSpec) []string {
	if !s.Name.IsExported() {
		return nil
	}
	prefix := "type " + s.Name.Name
	fields, isStruct := s.Type.(*ast.StructType)
	if !isStruct {
		return []string{prefix + " " + types.ExprString(s.Type)}
	}
	lines := []string{prefix + " struct"}
	for _, field := range fields.Fields.List {
		rest := types.ExprString(field.Type)
		if field.Tag != nil {
			rest += " " + field.Tag.Value
		}
		if len(field.Names) == 0 {
			lines = append(lines, prefix+" embeds "+rest)
		}
		for _, name := range field.Names {
			if name.IsExported() {
				lines = append(lines, prefix+"."+name.Name+" "+rest)
			}
		}
	}
	return lines
}
