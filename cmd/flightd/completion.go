package main

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"flightd/internal/engine"
)

// choices finds the list in a flag's help, such as ": text, json or substrait".
var choices = regexp.MustCompile(`: (\w+(?:, \w+)*) or (\w+)`)

// withCompletion tells `flightd completion` what a command's flags take. It
// reads their help, so that the two cannot disagree.
func withCompletion(command *cobra.Command) *cobra.Command {
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		if complete := completionOf(flag); complete != nil {
			_ = command.RegisterFlagCompletionFunc(flag.Name, complete) // fails if the command has its own
		}
	})
	return command
}

func completionOf(flag *pflag.Flag) cobra.CompletionFunc {
	placeholder, help := pflag.UnquoteUsage(flag)
	switch listed := choices.FindStringSubmatch(help); {
	case flag.Name == "set":
		return completeSetting
	case placeholder == "FILE":
		return nil
	case placeholder == "FOLDER" || placeholder == "LAKE":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	case listed != nil:
		return cobra.FixedCompletions(append(strings.Split(listed[1], ", "), listed[2]), cobra.ShellCompDirectiveNoFileComp)
	}
	return cobra.NoFileCompletions
}

func completeSetting(*cobra.Command, []string, string) (assignments []string, _ cobra.ShellCompDirective) {
	for _, name := range slices.Sorted(maps.Keys(engine.DefaultSettings())) {
		assignments = append(assignments, name+"=")
	}
	return assignments, cobra.ShellCompDirectiveNoSpace | cobra.ShellCompDirectiveNoFileComp
}
