package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/peterh/liner"

	"flightd/cmd/flightd/internal/client"
	"flightd/cmd/flightd/internal/script"
)

const (
	firstPrompt = "flightd> "
	laterPrompt = "     ... "
)

// Interact reads statements from the terminal until the user leaves.
func (s *Shell) Interact(ctx context.Context) error {
	editor := liner.NewLiner()
	defer editor.Close()
	editor.SetCtrlCAborts(true)
	editor.SetMultiLineMode(true)
	editor.SetTabCompletionStyle(liner.TabPrints)
	completer := &completer{conn: s.conn}
	editor.SetWordCompleter(func(line string, at int) (string, []string, string) { return completer.complete(ctx, line, at) })
	history := openHistory(editor)

	fmt.Fprintln(s.notices, "End a statement with a semicolon; .help tells more.")
	for {
		prompt := firstPrompt
		if s.pending.Len() > 0 {
			prompt = laterPrompt
		}
		line, err := editor.Prompt(prompt)
		switch {
		case errors.Is(err, liner.ErrPromptAborted):
			s.pending.Reset()
			continue
		case errors.Is(err, io.EOF):
			fmt.Fprintln(s.notices)
			return nil
		case err != nil:
			return err
		}
		entry, complete := s.collect(line)
		if !complete {
			continue
		}
		history.add(entry)
		switch err := s.execute(ctx, entry); {
		case errors.Is(err, errQuit):
			return nil
		case client.IsCancelled(err):
			fmt.Fprintln(s.notices, "cancelled")
		case err != nil:
			fmt.Fprintln(s.notices, "error:", err)
		}
	}
}

// history keeps entries from one shell to the next. It is a convenience, so a
// home folder that cannot be read or written is no error.
type history struct {
	editor *liner.State
	path   string
}

func openHistory(editor *liner.State) history {
	h := history{editor: editor}
	if home, err := os.UserHomeDir(); err == nil {
		h.path = filepath.Join(home, ".flightd_history")
	}
	if file, err := os.Open(h.path); err == nil {
		defer file.Close()
		_, _ = editor.ReadHistory(file)
	}
	return h
}

// longestEntry is within the longest line that the editor can read back.
const longestEntry = 4000

func (h history) add(entry string) {
	line, ok := script.OneLine(entry)
	if !ok || strings.TrimSpace(line) == "" || len(line) > longestEntry {
		return
	}
	h.editor.AppendHistory(line)
	if file, err := os.OpenFile(h.path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600); err == nil {
		defer file.Close()
		_, _ = h.editor.WriteHistory(file)
	}
}
