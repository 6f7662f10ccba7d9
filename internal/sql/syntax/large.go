package syntax

import (
	"sync"

	"github.com/sqlc-dev/darkwing/lexer"

	"flightd/internal/fault"
)

// largeText is the size from which tokens are a burden: the lexer makes them
// all at once, and takes up to 200 bytes for each byte of text meanwhile.
const largeText = 256 << 10

// largeTextTurn lets one large text be read at a time.
var largeTextTurn sync.Mutex

// checkStart refuses a large text whose beginning is past a limit already.
func checkStart(text string) error {
	for size := largeText; size <= len(text)/2; size *= 2 {
		tokens, err := lexer.Tokenize(text[:size])
		if err != nil {
			continue // cut within quotes
		}
		tokens = tokens[:max(len(tokens)-2, 0)] // without the end, and the token that was cut
		if err := checkNesting(text, tokens); err != nil {
			return err
		}
		counted := len(tokens)
		for _, t := range tokens {
			if t.Text == "," {
				counted -= 2 // it may be in a list that is lifted
			}
		}
		if counted > maxTokens {
			return fault.Errorf(fault.Exhausted, "the SQL text has %d tokens in its first %d bytes alone, and the limit is %d", counted, size, maxTokens)
		}
	}
	return nil
}
