package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"

	"flightd/catalog"
	"flightd/internal/engine"
	"flightd/internal/fault"
	"flightd/internal/names"
	"flightd/server/internal/command"
	"flightd/server/internal/rpc"
	"flightd/server/internal/upload"
)

// The options of a bulk ingest. ADBC cannot send any, so each is a header too.
const (
	transformOption   = "transform"
	partitionByOption = "partition_by"
	addColumnsOption  = "add_columns"
)

var ingestOptions = []string{transformOption, partitionByOption, addColumnsOption}

// ingestOptionOf returns the option that a header sets, or "". With gRPC's
// suffix -bin, a header holds any bytes and not just a line of ASCII.
func ingestOptionOf(header string) string {
	name, prefixed := strings.CutPrefix(strings.TrimSuffix(header, "-bin"), headerPrefix)
	if name = strings.ReplaceAll(name, "-", "_"); prefixed && slices.Contains(ingestOptions, name) {
		return name
	}
	return ""
}

func (c *Caller) ingestOptions(asked flightsql.StatementIngest) (map[string]string, error) {
	options := map[string]string{}
	for header := range c.Headers {
		if name := ingestOptionOf(header); name != "" {
			options[name] = rpc.Header(c.Headers, header)
		}
	}
	for name := range asked.GetOptions() {
		if !slices.Contains(ingestOptions, name) {
			return nil, fault.Invalidf("unknown ingest option %q%s", name, names.Hint(name, ingestOptions))
		}
	}
	maps.Copy(options, asked.GetOptions())
	return options, nil
}

var ifExistsOfOption = map[flightsql.TableDefinitionOptionsTableExistsOption]catalog.IfExists{
	flightsql.TableDefinitionOptionsTableExistsOptionFail:    catalog.Refuse,
	flightsql.TableDefinitionOptionsTableExistsOptionAppend:  catalog.Append,
	flightsql.TableDefinitionOptionsTableExistsOptionReplace: catalog.Replace,
}

func destinationOf(asked flightsql.StatementIngest, options map[string]string) (_ *engine.Destination, err error) {
	into, definition := &engine.Destination{Name: []string{asked.GetTable()}, Temporary: asked.GetTemporary()}, asked.GetTableDefinitionOptions()
	switch catalogName := asked.GetCatalog(); {
	case catalogName != "" && !strings.EqualFold(catalogName, engine.CatalogName):
		return nil, fault.Invalidf("unknown catalog %q; the only one is %q", catalogName, engine.CatalogName)
	case asked.GetSchema() != "":
		into.Name = []string{engine.CatalogName, asked.GetSchema(), asked.GetTable()}
	}
	ifExists, isKnown := ifExistsOfOption[definition.GetIfExists()]
	into.Options.IfExists, into.Options.MustExist = ifExists, definition.GetIfNotExist() == flightsql.TableDefinitionOptionsTableNotExistOptionFail
	if !isKnown || !into.Options.MustExist && definition.GetIfNotExist() != flightsql.TableDefinitionOptionsTableNotExistOptionCreate {
		return nil, fault.Invalidf("a bulk ingest must say what to do if its table exists, and what if it does not")
	}
	for name := range strings.FieldsFuncSeq(options[partitionByOption], func(c rune) bool { return c == ',' }) {
		into.Options.PartitionBy = append(into.Options.PartitionBy, strings.TrimSpace(name))
	}
	if into.Options.AddColumns, err = strconv.ParseBool(cmp.Or(options[addColumnsOption], "false")); err != nil {
		return nil, fault.Invalidf("%s: %q is neither true nor false", addColumnsOption, options[addColumnsOption])
	}
	return into, nil
}

// DoPutCommandStatementIngest commits an upload's rows all at once, when it has ended.
func (s *sqlService) DoPutCommandStatementIngest(ctx context.Context, asked flightsql.StatementIngest, records flight.MessageReader) (int64, error) {
	request, err := s.ingestRequest(callerOf(ctx), asked)
	if err != nil {
		return 0, err
	}
	if request.Input, err = upload.New(records); err != nil {
		return 0, err
	}
	statement, err := s.engine.Prepare(ctx, request)
	if err != nil {
		return 0, err
	}
	rows, err := statement.Apply(ctx, nil)
	if errors.Is(err, catalog.ErrNewColumn) && !asked.GetTemporary() {
		err = fmt.Errorf("%w; to add it, send the header %sadd-columns: true", err, headerPrefix)
	}
	return rows, err
}

func (s *sqlService) ingestRequest(c *Caller, asked flightsql.StatementIngest) (request engine.Request, err error) {
	if err := s.checkTransaction(c, asked.GetTransactionId()); err != nil {
		return request, err
	}
	options, err := c.ingestOptions(asked)
	if err != nil {
		return request, err
	}
	q := query{SQL: cmp.Or(options[transformOption], "SELECT * FROM "+engine.InputName)}
	if command.IsPlan([]byte(q.SQL)) {
		q = query{Plan: []byte(q.SQL)}
	}
	t, err := s.newTicket(c, q)
	if err != nil {
		return request, err
	}
	request = s.requestOf(t, c, nil)
	request.Into, err = destinationOf(asked, options)
	return request, err
}
