package integration

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"flightd/internal/testenv"
)

var libraries = []string{"flightd/catalog", "flightd/reader", "flightd/rules", "flightd/server", "flightd/substrait"}

// lines runs a program in the repository's folder.
func lines(t *testing.T, program string, args ...string) []string {
	t.Helper()
	command := exec.Command(program, args...)
	command.Dir, command.Stderr = testenv.Root(t), os.Stderr
	output, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(output)), "\n")
}

func TestPromisedGoNames(t *testing.T) {
	archives := map[string]string{}
	for _, line := range lines(t, "go", append([]string{"list", "-export", "-f", "{{.ImportPath}} {{.Export}}"}, libraries...)...) {
		path, archive, _ := strings.Cut(line, " ")
		archives[path] = archive
	}
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(archives[path]) })
	face := face{}
	for _, path := range libraries {
		library, err := compiled.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range library.Scope().Names() {
			face.add(library.Name()+"."+name, library.Scope().Lookup(name))
		}
	}
	testenv.KeepsPromise(t, "go", face.reachable())
}

// face holds the declaration of each exported name that mentions no internal type.
type face map[string]string

func (f face) add(name string, object types.Object) {
	if !object.Exported() || strings.Contains(types.TypeString(types.Unalias(object.Type()), nil), "/internal/") {
		return
	}
	if _, isType := object.(*types.TypeName); !isType {
		f[name] = types.TypeString(unnamed(object.Type()), (*types.Package).Name)
		return
	}
	f[name] = "type"
	if fields, ok := object.Type().Underlying().(*types.Struct); ok {
		for field := range fields.Fields() {
			f.add(name+"."+field.Name(), field)
		}
	}
	for method := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
		f.add(name+"."+method.Obj().Name(), method.Obj())
	}
}

// unnamed drops the names of a function's parameters, on which no program relies.
func unnamed(t types.Type) types.Type {
	signature, ok := t.(*types.Signature)
	if !ok {
		return t
	}
	bare := func(tuple *types.Tuple) *types.Tuple {
		var params []*types.Var
		for param := range tuple.Variables() {
			params = append(params, types.NewParam(token.NoPos, nil, "", param.Type()))
		}
		return types.NewTuple(params...)
	}
	return types.NewSignatureType(nil, nil, nil, bare(signature.Params()), bare(signature.Results()), signature.Variadic())
}

var qualifiedName = regexp.MustCompile(`\w+\.\w+`)

// reachable leaves out the types that only the engine's own functions take or give.
func (f face) reachable() (declarations []string) {
	seen := map[string]bool{}
	var visit func(top string)
	visit = func(top string) {
		if seen[top] {
			return
		}
		seen[top] = true
		for name, declaration := range f {
			if name == top || strings.HasPrefix(name, top+".") {
				declarations = append(declarations, fmt.Sprintf("%s %s", name, declaration))
				for _, used := range qualifiedName.FindAllString(declaration, -1) {
					visit(used)
				}
			}
		}
	}
	for name, declaration := range f {
		// Programs use catalog only to configure a server.
		if declaration != "type" && strings.Count(name, ".") == 1 && !strings.HasPrefix(name, "catalog.") {
			visit(name)
		}
	}
	return declarations
}

func TestPromisedPythonNames(t *testing.T) {
	testenv.KeepsPromise(t, "python", lines(t, testenv.Python(t), "integration/promised/list_python.py"))
}

func TestPromisedSettings(t *testing.T) {
	const names = "select name from information_schema.settings"
	testenv.KeepsPromise(t, "settings", lines(t, "go", "run", "./cmd/flightd", "query", "--lake", t.TempDir(), "--format", "csv", names)[1:])
}
