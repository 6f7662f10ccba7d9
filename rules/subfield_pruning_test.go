package rules

import (
	"strings"
	"testing"

	"flightd/internal/plan"
	"flightd/internal/vector"
)

// SQL cannot declare subfields, so the golden files do not cover these.
func TestDeclaredSubfieldsAreNeverWidened(t *testing.T) {
	key := func(name string) plan.Path { return plan.Path{{Kind: plan.KeyStep, Key: vector.TextValue(name)}} }
	catalog := loadCatalog(t)
	for selected, want := range map[string]string{
		"tags['a']":            "tags{['a']}",
		"tags":                 "tags{['a'], ['b']}",
		"tags['a'], tags['z']": "tags{['a'], ['b']}",
		"cardinality(tags)":    "tags{['a'], ['b']}",
		"map_keys(tags)":       "tags{['a'], ['b']}",
	} {
		query := catalog.bind(t, "SELECT "+selected+" FROM logs")
		plan.Walk(query.Node, func(n plan.Node) {
			if read, ok := n.(*plan.Read); ok {
				read.Columns[vector.FindField(read.Table.Fields(), "tags")].Subfields = []plan.Path{key("a"), key("b")}
			}
		})
		optimize(t, query)
		if got := plan.Format(query); !strings.Contains(got, "("+want+")") {
			t.Errorf("%s must read %s:\n%s", selected, want, got)
		}
	}
}
