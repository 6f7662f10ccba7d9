// Package shell is flightd's interactive prompt.
package shell

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"flightd/cmd/flightd/internal/client"
	"flightd/cmd/flightd/internal/output"
	"flightd/cmd/flightd/internal/script"
)

const help = `End a statement with a semicolon. Tab completes names, and Ctrl-C cancels.
  .tables          list the tables and views
  .describe TABLE  list a table's columns
  .format FORMAT   print results as table, csv or json
  .help            show this
  .quit            leave, as Ctrl-D does
`

var errQuit = errors.New("quit")

// Shell collects lines into statements, and runs them.
type Shell struct {
	conn         client.Conn
	out, notices io.Writer
	format       output.Format
	pending      strings.Builder // the lines of an unfinished statement
}

// New returns a shell that writes results to out, and all else to notices.
func New(conn client.Conn, out, notices io.Writer) *Shell {
	return &Shell{conn: conn, out: out, notices: notices, format: output.Table}
}

// Replay runs lines that do not come from a terminal, until the first error.
func (s *Shell) Replay(ctx context.Context, from io.Reader) error {
	for lines := bufio.NewReader(from); ; {
		line, readErr := lines.ReadString('\n')
		if readErr != nil && !errors.Is(readErr, io.EOF) {
			return readErr
		}
		entry, complete := s.collect(strings.TrimRight(line, "\r\n"))
		if !complete && readErr != nil {
			entry = s.pending.String()
		}
		if err := s.execute(ctx, entry); errors.Is(err, errQuit) {
			return nil
		} else if err != nil || readErr != nil {
			return err
		}
	}
}

// collect adds a line, and returns the entry that it completes.
func (s *Shell) collect(line string) (entry string, complete bool) {
	if s.pending.Len() == 0 && isCommand(line) {
		return strings.TrimSpace(line), true
	}
	s.pending.WriteString(line + "\n")
	// Looking only when it can have changed keeps a long paste linear.
	mayEnd := s.pending.Len() == len(line)+1 || strings.Contains(line, ";") || strings.Contains(line, "*/")
	if !mayEnd || !script.IsComplete(s.pending.String()) {
		return "", false
	}
	defer s.pending.Reset()
	return strings.TrimRight(s.pending.String(), "\n"), true
}

func isCommand(line string) bool {
	line = strings.TrimRight(strings.TrimSpace(line), ";")
	return strings.HasPrefix(line, ".") || line == "exit" || line == "quit" || line == `\q` || line == "help"
}

func (s *Shell) execute(ctx context.Context, entry string) error {
	if isCommand(entry) {
		return s.command(ctx, entry)
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	for _, statement := range script.Statements(entry) {
		if err := s.run(ctx, statement.SQL); err != nil {
			return statement.Start.Locate(err)
		}
	}
	return nil
}

func (s *Shell) command(ctx context.Context, line string) error {
	name, argument, _ := strings.Cut(strings.TrimRight(line, ";"), " ")
	switch strings.TrimPrefix(name, ".") {
	case "quit", "exit", `\q`:
		return errQuit
	case "help":
		_, err := io.WriteString(s.notices, help)
		return err
	case "tables":
		return s.execute(ctx, "SELECT table_schema, table_name, table_type FROM information_schema.tables WHERE table_schema <> 'information_schema' ORDER BY 1, 2")
	case "describe":
		return s.execute(ctx, "DESCRIBE "+argument)
	case "format":
		format, err := output.Choose(strings.TrimSpace(argument), "")
		if err != nil || format.Binary {
			return errors.New(".format takes table, csv or json")
		}
		s.format = format
		return nil
	}
	return fmt.Errorf("unknown command %s; .help lists them", name)
}

func (s *Shell) run(ctx context.Context, sql string) error {
	start := time.Now()
	result, err := s.conn.Query(ctx, client.Statement{SQL: sql})
	if err != nil {
		return err
	}
	outcome := "done"
	if result.Schema.NumFields() > 0 {
		rows, err := s.format.Write(s.out, result.Schema, func(write func(arrow.RecordBatch) error) error { return result.Each(ctx, write) })
		if err != nil {
			return err
		}
		outcome = output.CountRows(rows)
	}
	fmt.Fprintf(s.notices, "(%s in %.3f s)\n", outcome, time.Since(start).Seconds())
	return nil
}
