package main

import (
	"github.com/spf13/cobra"

	"flightd/cmd/flightd/internal/client"
	"flightd/cmd/flightd/internal/config"
	"flightd/cmd/flightd/internal/shell"
)

func shellCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "shell (--lake LAKE | --server URI)",
		Short:   "Type queries, with history and completion",
		Example: "  flightd shell --lake ./lake\n  flightd shell --server grpc+tls://lake.example.com:32010 --user ana",
		Args:    cobra.NoArgs,
	}
	return withConnection(command, func(command *cobra.Command, _ []string, conn client.Conn) error {
		session := shell.New(conn, command.OutOrStdout(), command.ErrOrStderr())
		if isTerminal(command.InOrStdin()) && isTerminal(command.OutOrStdout()) {
			return session.Interact(command.Context())
		}
		return session.Replay(command.Context(), command.InOrStdin())
	}, config.WriteFlags)
}
