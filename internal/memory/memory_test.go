package memory

import (
	"strings"
	"sync"
	"testing"

	"flightd/internal/fault"
)

func TestAccountsShareOneLimit(t *testing.T) {
	pool := NewPool(1 << 20)
	first, second := pool.NewAccount(), pool.NewAccount()
	if _, err := Make[int64](first, 100_000); err != nil {
		t.Fatal(err)
	}
	_, err := Make[int64](second, 100_000)
	if fault.KindOf(err) != fault.Exhausted || !strings.Contains(err.Error(), "memory limit of 1.0 MiB") {
		t.Fatalf("past the limit: %v", err)
	}
	first.Close()
	if _, err := Make[int64](second, 100_000); err != nil {
		t.Fatalf("after the other account closed: %v", err)
	}
}

func TestHugeRequestsAreRefused(t *testing.T) {
	account := NewPool(1 << 20).NewAccount()
	for _, n := range []int{-1, 1 << 40, 1 << 61} {
		if _, err := Make[int64](account, n); fault.KindOf(err) != fault.Exhausted {
			t.Errorf("%d elements: %v", n, err)
		}
	}
}

func TestFreedBuffersAreReused(t *testing.T) {
	account := NewPool(1 << 20).NewAccount()
	first, _ := Make[byte](account, 5000)
	Free(account, first)
	if second, _ := Make[byte](account, 4900); &second[0] != &first[0] {
		t.Error("a buffer of the same class was allocated again")
	}
}

func TestFreeEndsExactlyTheCharge(t *testing.T) {
	pool := NewPool(1 << 30)
	account := pool.NewAccount()
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			var odd [][3]int64 // its size divides no capacity
			for n := 1; n < 50_000; n += 997 {
				odd, _ = Grow(account, odd, n)
				odd[n-1][0] = int64(n)
			}
			if odd[997][0] != 998 {
				t.Error("Grow lost an element")
			}
			Free(account, odd)
		})
	}
	wg.Wait()
	if account.Used() != 0 || pool.Used() != 0 || account.Peak() < 1_000_000 {
		t.Errorf("used %d, pool %d, peak %d", account.Used(), pool.Used(), account.Peak())
	}
}

func TestCachesGiveWay(t *testing.T) {
	pool := NewPool(1000)
	cache := pool.NewAccount()
	if err := cache.Reserve(900); err != nil {
		t.Fatal(err)
	}
	pool.OnPressure(cache.Release)
	if err := pool.NewAccount().Reserve(600); err != nil || cache.Used() != 400 {
		t.Errorf("error %v, and the cache holds %d", err, cache.Used())
	}
}

func TestFreeAfterCloseChargesNothing(t *testing.T) {
	pool := NewPool(1 << 20)
	account := pool.NewAccount()
	late, _ := Make[byte](account, 2000)
	account.Close()
	if Free(account, late); pool.Used() != 0 {
		t.Errorf("the pool holds %d", pool.Used())
	}
}
