package column

import (
	"bytes"
	"testing"
)

// The specification packs 0 to 7 at three bits both ways.
func TestRepackingDeprecatedLevels(t *testing.T) {
	got := repack([]byte{0b00000101, 0b00111001, 0b01110111}, 8, 3)
	if want := []byte{1<<1 | 1, 0b10001000, 0b11000110, 0b11111010}; !bytes.Equal(got, want) {
		t.Errorf("got %08b, want %08b", got, want)
	}
}
