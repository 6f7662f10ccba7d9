package reader

import (
	"os"
	"path/filepath"
	"testing"

	"flightd/internal/plan"
	"flightd/internal/scan"
	"flightd/internal/testenv"
	"flightd/internal/vector"
)

// variantCases returns files with a variant as their second column.
func variantCases(t testing.TB) (files [][]byte) {
	folder := testenv.Shared(t, "testdata/parquet-testing/shredded_variant")
	for _, number := range []string{"044", "045", "083", "126", "134", "136", "138"} {
		files = append(files, must(os.ReadFile(filepath.Join(folder, "case-"+number+".parquet"))))
	}
	return files
}

func TestPathsIntoVariantsAgreeWithTheWhole(t *testing.T) {
	steps := []plan.Step{key("a"), key("b"), key("c"), key("d"), {Kind: plan.IndexStep, Index: 1}, {Kind: plan.IndexStep, Index: 2}}
	columns := []scan.Column{{Field: 1}}
	for _, first := range steps {
		columns = append(columns, scan.Column{Field: 1, Path: plan.Path{first}})
		for _, second := range steps {
			columns = append(columns, scan.Column{Field: 1, Path: plan.Path{first, second}})
		}
	}
	for _, file := range variantCases(t) {
		fields := footerOf(t, file).Fields
		rows := selectingAll(fields).from(local(file)).rows(t)
		q := selecting(fields, columns...).from(remote(file))
		q.BatchRows = 1
		assertRows(t, q.rows(t), q.expected(rows))
	}
}

func TestVariantsInsideListsAndWithoutTheAnnotation(t *testing.T) {
	stored := vector.StructOf(vector.Field{Name: "metadata", Type: vector.Blob}, vector.Field{Name: "value", Type: vector.Blob})
	const keyK, objectOfK = "\x01\x01\x00\x01k", "\x02\x01\x00\x00\x02\x0c" // {"k": a TINYINT that follows}
	file := tableOf([]vector.Field{{Name: "l", Type: vector.ListOf(stored)}}, 3, func(i int) []vector.Value {
		list := vector.Value{}
		for n := range i {
			list.Items = append(list.Items, vector.Value{Items: []vector.Value{{Bytes: keyK}, {Bytes: objectOfK + string(rune(i+n))}}})
		}
		return []vector.Value{list}
	}).write(t)
	q := selecting([]vector.Field{{Name: "l", Type: vector.ListOf(vector.Variant)}},
		scan.Column{Path: plan.Path{{Kind: plan.IndexStep, Index: 2}, key("k")}}, scan.Column{}, scan.Column{Path: plan.Path{{Kind: plan.SizeStep}}})
	want := []string{"NULL [] 0", "NULL [{'k': 1}] 1", "3 [{'k': 2}, {'k': 3}] 2"}
	for i, row := range q.from(local(file)).rows(t) {
		if got := row[0].String() + " " + row[1].String() + " " + row[2].String(); got != want[i] {
			t.Errorf("row %d: got %s, want %s", i, got, want[i])
		}
	}
}

func TestRandomDamageToVariants(t *testing.T) {
	for seed, file := range variantCases(t) {
		g := newGenerator(uint64(seed))
		for round := range seeds(50, 1000) {
			readAnything(t, g.damaged(file), round)
		}
	}
}
