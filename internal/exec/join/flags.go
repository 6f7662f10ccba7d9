package join

import (
	"sync/atomic"

	"flightd/internal/memory"
	"flightd/internal/vector"
)

// flags is a bitmap that lanes set at the same time.
type flags []uint64

func (f *flags) open(account *memory.Account, n int) (err error) {
	*f, err = memory.Make[uint64](account, vector.Words(n))
	clear(*f)
	return err
}

func (f flags) has(i int32) bool { return atomic.LoadUint64(&f[i>>6])>>(i&63)&1 != 0 }

// set reports whether the flag was off. It reads first, so that a popular key
// does not make the lanes fight over its cache line.
func (f flags) set(i int32) bool {
	bit := uint64(1) << (i & 63)
	return !f.has(i) && atomic.OrUint64(&f[i>>6], bit)&bit == 0
}

func (f flags) close(account *memory.Account) { memory.Free(account, f) }
