package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"flightd/cmd/flightd/internal/client"
	"flightd/cmd/flightd/internal/script"
)

// maxSource is the largest file of SQL or plan that is read.
const maxSource = 64 << 20

// source is where statements come from: the argument, a file or standard input.
type source struct{ sqlFile, planFile string }

// statement is one of a source.
type statement struct {
	client.Statement
	start script.Place
}

func (s *source) addFlags(command *cobra.Command) {
	command.Flags().StringVarP(&s.sqlFile, "file", "f", "", "read SQL from `FILE`; - is standard input")
	command.Flags().StringVar(&s.planFile, "plan", "", "read a binary or JSON Substrait plan from `FILE`; - is standard input")
	command.MarkFlagsMutuallyExclusive("file", "plan")
	command.Args = func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) > 1:
			return errors.New("the SQL must be one argument: put it in quotes")
		case len(args) == 1 && s.sqlFile+s.planFile != "":
			return errors.New("give SQL, --file or --plan, and only one of them")
		}
		return nil
	}
}

func (s *source) read(stdin io.Reader, args []string) ([]statement, error) {
	if s.planFile != "" {
		plan, err := readFile(s.planFile, stdin)
		if err == nil && len(plan) == 0 {
			err = fmt.Errorf("the plan file %s is empty", s.planFile)
		}
		return []statement{{Statement: client.Statement{Plan: plan}}}, err
	}
	text, err := s.readSQL(stdin, args)
	if err != nil {
		return nil, err
	}
	if !utf8.Valid(text) {
		return nil, errors.New("the SQL is not UTF-8 text: save it as UTF-8, or use --plan for a Substrait plan")
	}
	var statements []statement
	for _, each := range script.Statements(string(text)) {
		statements = append(statements, statement{client.Statement{SQL: each.SQL}, each.Start})
	}
	if len(statements) == 0 {
		return nil, errors.New("the SQL holds no statement")
	}
	return statements, nil
}

func (s *source) readSQL(stdin io.Reader, args []string) ([]byte, error) {
	switch {
	case s.sqlFile != "":
		return readFile(s.sqlFile, stdin)
	case len(args) == 1 && args[0] != "-":
		return []byte(args[0]), nil
	case len(args) == 0 && isTerminal(stdin):
		return nil, errors.New("give SQL, --file FILE or --plan FILE; `flightd shell` is for typing")
	}
	return readFile("-", stdin)
}

// readFile honours a byte order mark, which no binary plan can start with.
func readFile(path string, stdin io.Reader) ([]byte, error) {
	from := stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		from = file
	}
	content, err := io.ReadAll(io.LimitReader(transform.NewReader(from, unicode.BOMOverride(transform.Nop)), maxSource+1))
	if len(content) > maxSource {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", path, maxSource>>20)
	}
	return content, err
}
