package sql

import (
	"math/big"
	"slices"

	"github.com/sqlc-dev/darkwing/ast"

	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/names"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

var tableFunctions = []string{
	"range", "generate_series", "unnest", "json_each", "json_tree", "read_parquet", "parquet_scan", "from_substrait", "table_files", "table_columns",
}

// rows is a table function's result before it gets its alias.
type rows struct {
	node   plan.Node
	names  []string
	values []plan.Expr
}

func (s scope) tableFunction(ref *ast.TableFunctionRef) (*source, error) {
	call, ok := ref.Function.(*ast.FunctionExpression)
	if !ok {
		return nil, fault.Unsupportedf("this form of table function")
	}
	name, trees := call.FunctionName, arguments(call)
	if !slices.Contains(tableFunctions, name) {
		return nil, fault.Unsupportedf("the table function %q%s", name, names.Hint(name, tableFunctions))
	}
	path := nonEmpty(ref.Alias, name)[:1]
	switch name {
	case "read_parquet", "parquet_scan":
		return s.readParquet(ref, call, path)
	case "from_substrait":
		return s.fromSubstrait(ref, call, path[0])
	}
	args, err := s.over(nil, "a table function").exprs(trees)
	if err != nil {
		return nil, err
	}
	var result rows
	switch name {
	case "unnest":
		result, err = unnestRows(args, len(ref.ColumnNameAlias), ref.WithOrdinality)
	case "json_each", "json_tree":
		result, err = kernelRows(name, args)
	case "table_files", "table_columns":
		result, err = s.storageRows(name, args)
	default:
		result, err = s.seriesRows(name, args)
	}
	if err != nil {
		return nil, err
	}
	if ref.WithOrdinality {
		result.addOrdinality()
	}
	// The only column takes the table's alias, and still answers to its own name.
	aliases := ref.ColumnNameAlias
	takesAlias := ref.Alias != "" && len(aliases) == 0 && len(result.names) == 1
	if takesAlias {
		aliases = path
	}
	columnNames, err := renamed(result.names, path[0], aliases)
	if err != nil {
		return nil, err
	}
	from := newSource(result.node, path, distinctNames(columnNames), result.values)
	if takesAlias {
		from.addHidden(result.names[0], result.values[0])
	}
	return from, nil
}

func (r *rows) addOrdinality() {
	var ordinal *plan.Column
	if unnest, ok := r.node.(*plan.Unnest); ok {
		ordinal = plan.NewColumn("ordinality", vector.Int64)
		unnest.Ordinal = ordinal
	} else {
		r.node, ordinal = numberRows(r.node)
	}
	r.names, r.values = append(r.names, "ordinality"), append(r.values, ordinal)
}

// unnestRows makes a column of each list. A map makes two, key and value,
// unless the query names only one.
func unnestRows(args []plan.Expr, aliases int, ordinality bool) (rows, error) {
	if len(args) == 0 {
		return rows{}, fault.Invalidf("UNNEST takes a list or a map")
	}
	unnest := &plan.Unnest{Input: plan.OneRow()}
	result := rows{node: unnest}
	for _, arg := range args {
		list, err := asList(arg)
		if err != nil {
			return rows{}, err
		}
		element := plan.NewColumn("unnest", list.Type().Element())
		unnest.Lists = append(unnest.Lists, plan.Assignment{Column: element, Expr: list})
		if arg.Type().Kind == vector.KindMap && (aliases != 1 || ordinality) {
			result.names = append(result.names, "key", "value")
			result.values = append(result.values, plan.Field(element, 0), plan.Field(element, 1))
		} else {
			result.names, result.values = append(result.names, "unnest"), append(result.values, element)
		}
	}
	return result, nil
}

// kernelRows makes a column of each field of the structs that a kernel lists.
func kernelRows(name string, args []plan.Expr) (rows, error) {
	list, err := function.Bind(name, args...)
	if err != nil {
		return rows{}, err
	}
	row := plan.NewColumn(name, list.Type().Element())
	result := rows{node: &plan.Unnest{Input: plan.OneRow(), Lists: []plan.Assignment{{Column: row, Expr: list}}}}
	for i, field := range row.Type().Fields {
		result.names, result.values = append(result.names, field.Name), append(result.values, plan.Field(row, i))
	}
	return result, nil
}

// seriesRows counts without a list where the bounds are constant integers.
func (s scope) seriesRows(name string, args []plan.Expr) (rows, error) {
	list, err := function.BindSQL(name, args...)
	if err != nil {
		return rows{}, err
	}
	column := plan.NewColumn(name, list.Type().Element())
	result := rows{names: []string{name}, values: []plan.Expr{column}}
	if !isConstant(list) || column.Type().Kind != vector.KindInt64 {
		result.node = &plan.Unnest{Input: plan.OneRow(), Lists: []plan.Assignment{{Column: column, Expr: list}}}
		return result, nil
	}
	series := &plan.Series{Column: column, Step: 1}
	result.node = series
	var stop int64
	slots := []*int64{&series.Start, &stop, &series.Step}
	if len(args) == 1 {
		slots = slots[1:]
	}
	for i, arg := range args {
		var b builder
		value, err := function.Constant(b.cast(arg, vector.Int64), s.options.Env)
		if err != nil || value.Null {
			return result, err
		}
		*slots[i] = value.Int
	}
	series.Count, err = seriesLength(series.Start, stop, series.Step, name == "generate_series")
	return result, err
}

func seriesLength(start, stop, step int64, inclusive bool) (int64, error) {
	if step == 0 {
		return 0, fault.Invalidf("the step of a series cannot be 0")
	}
	distance := new(big.Int).Sub(big.NewInt(stop), big.NewInt(start))
	if distance.Sign() != 0 && (distance.Sign() < 0) != (step < 0) {
		return 0, nil
	}
	count, rest := distance.QuoRem(distance, big.NewInt(step), new(big.Int))
	if inclusive || rest.Sign() != 0 {
		count.Add(count, big.NewInt(1))
	}
	if !count.IsInt64() {
		return 0, fault.Invalidf("a series of %s rows is too long", count)
	}
	return count.Int64(), nil
}

func (s scope) readParquet(ref *ast.TableFunctionRef, call *ast.FunctionExpression, path []string) (*source, error) {
	switch {
	case len(call.Arguments) == 0:
		return nil, fault.Invalidf("%s takes a path or a list of paths", call.FunctionName)
	case len(call.Arguments) > 1 || ref.WithOrdinality:
		return nil, fault.Unsupportedf("options and WITH ORDINALITY of %s", call.FunctionName)
	}
	value, known, err := s.constant(call.FunctionName, call.Arguments[0].Expr, nil)
	if err != nil {
		return nil, err
	}
	if !known || value.Null || !holdsText(value.Type) {
		return nil, fault.Invalidf("%s takes a constant path or list of paths", call.FunctionName)
	}
	uris := []string{value.Bytes}
	if value.Type.Kind == vector.KindList {
		uris = uris[:0]
		for _, item := range value.Items {
			uris = append(uris, item.Bytes)
		}
	}
	read, err := s.options.Catalog.Files(s.ctx, uris)
	if err != nil {
		return nil, err
	}
	return tableSource(read, path, ref.ColumnNameAlias)
}
