package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"flightd/server"
)

func hashPasswordCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "hash-password",
		Short: "Hash a password for the configuration file",
		Long:  "Read a password from the terminal or standard input, and print the password_hash for it.",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			password, err := newPassword(command.InOrStdin())
			if err != nil {
				return err
			}
			hash, err := server.HashPassword(password)
			if err != nil {
				return err
			}
			_, err = fmt.Fprintln(command.OutOrStdout(), hash)
			return err
		},
	}
}

// newPassword asks twice on a terminal, and otherwise takes the first line.
func newPassword(input io.Reader) (string, error) {
	if !isTerminal(input) {
		lines := bufio.NewScanner(input)
		lines.Scan()
		return lines.Text(), lines.Err()
	}
	password, err := askPassword("Password: ")
	if err != nil {
		return "", err
	}
	again, err := askPassword("Again: ")
	if err == nil && again != password {
		err = errors.New("the passwords differ")
	}
	return password, err
}

func askPassword(prompt string) (string, error) {
	fmt.Fprint(os.Stderr, prompt)
	defer fmt.Fprintln(os.Stderr)
	password, err := term.ReadPassword(int(os.Stdin.Fd()))
	return string(password), err
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
