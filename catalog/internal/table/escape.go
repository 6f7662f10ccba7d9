package table

import (
	"fmt"
	"strings"
)

// NullPartition is the value in the name of a key=value folder whose rows have NULL.
const NullPartition = "__HIVE_DEFAULT_PARTITION__"

// EscapePartition spells one side of a key=value folder's name, as Hive and Paimon do.
func EscapePartition(text string) string {
	var escaped strings.Builder
	for _, b := range []byte(text) {
		if b < ' ' || strings.IndexByte("\"#%'*/:=?\\{}[]^\x7f", b) >= 0 {
			fmt.Fprintf(&escaped, "%%%02X", b)
		} else {
			escaped.WriteByte(b)
		}
	}
	return escaped.String()
}
