package codec

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/klauspost/compress/s2"
	zstdlib "github.com/klauspost/compress/zstd"
	"golang.org/x/sys/cpu"

	"flightd/internal/fault"
	"flightd/reader/internal/format"
	"flightd/reader/internal/snappy"
	"flightd/reader/internal/zstd"
)

// sample returns about size bytes, in stretches that compress in different ways.
func sample(random *rand.Rand, size int) (data []byte) {
	for len(data) < size {
		n, alphabet := 1+random.IntN(min(size, 1<<random.IntN(18))), 1+random.IntN(1<<random.IntN(9))
		switch end, kind := len(data)+n, random.IntN(5); {
		case kind == 0:
			for i := random.Uint64N(1 << 40); len(data) < end; i += 1 + random.Uint64N(uint64(alphabet)) {
				data = binary.LittleEndian.AppendUint64(data, i)
			}
		case kind == 1 && len(data) > 0:
			for back := 1 + random.IntN(min(len(data), 1<<random.IntN(20))); len(data) < end; {
				data = append(data, data[len(data)-back])
			}
		case kind == 2 && len(data) > 50:
			for len(data) < end {
				data = append(append(data, data[random.IntN(len(data)-50):][:random.IntN(50)]...), byte(random.IntN(alphabet)))
			}
		default:
			for len(data) < end {
				data = append(data, byte(random.IntN(1+random.IntN(alphabet))))
			}
		}
	}
	return data
}

const guard = 0xa5

// decodeGuarded runs one of our decoders, which must write only within its slack.
func decodeGuarded(t testing.TB, decode func(dst, src []byte) bool, src []byte, size int) ([]byte, bool) {
	t.Helper()
	const margin = 64
	buffer := bytes.Repeat([]byte{guard}, margin+size+Slack+margin)
	dst := buffer[margin : margin+size : margin+size+Slack]
	ok := decode(dst, append(make([]byte, 0, len(src)+Slack), src...))
	if bytes.Count(buffer[:margin], []byte{guard})+bytes.Count(buffer[margin+size+Slack:], []byte{guard}) != 2*margin {
		t.Fatal("the decoder wrote outside its buffer")
	}
	return dst, ok
}

// twin is one of our decoders, with the library that it must agree with.
type twin struct {
	name      string
	ours      func(dst, src []byte) bool
	reference func(src []byte, size int) ([]byte, error)
	encoders  []func(data []byte) []byte
}

func twins(t testing.TB) []twin {
	if runtime.GOARCH != "amd64" || !cpu.X86.HasAVX2 || !cpu.X86.HasBMI2 {
		t.Skip("this processor uses the libraries alone")
	}
	zstdAt := func(options ...zstdlib.EOption) func([]byte) []byte {
		encoder, err := zstdlib.NewWriter(nil, append(options, zstdlib.WithEncoderConcurrency(1))...)
		if err != nil {
			t.Fatal(err)
		}
		return func(data []byte) []byte { return encoder.EncodeAll(data, nil) }
	}
	fastest := zstdAt(zstdlib.WithEncoderLevel(zstdlib.SpeedFastest), zstdlib.WithEncoderCRC(false), zstdlib.WithAllLitEntropyCompression(true))
	lenient, err := zstdlib.NewReader(nil, zstdlib.WithDecoderConcurrency(1), zstdlib.WithDecodeAllCapLimit(true))
	if err != nil {
		t.Fatal(err)
	}
	return []twin{
		{"zstd", zstd.Decode, func(src []byte, size int) ([]byte, error) { return lenient.DecodeAll(src, make([]byte, 0, size)) }, []func([]byte) []byte{
			fastest, zstdAt(), zstdAt(zstdlib.WithEncoderLevel(zstdlib.SpeedBetterCompression), zstdlib.WithEncoderCRC(false), zstdlib.WithSingleSegment(false)),
			func(data []byte) []byte { return append(fastest(data[:len(data)/2]), fastest(data[len(data)/2:])...) },
		}},
		{"snappy", snappy.Decode, func(src []byte, _ int) ([]byte, error) { return s2.Decode(nil, src) }, []func([]byte) []byte{
			func(data []byte) []byte { return s2.EncodeSnappy(nil, data) },
			func(data []byte) []byte { return s2.EncodeSnappyBetter(nil, data) },
		}},
	}
}

func TestOurDecodersReadWhatTheLibrariesWrite(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, twin := range twins(t) {
		for round := range 200 {
			data := sample(random, 1<<random.IntN(20))
			got, ok := decodeGuarded(t, twin.ours, twin.encoders[round%len(twin.encoders)](data), len(data))
			if !ok || !bytes.Equal(got, data) {
				t.Fatalf("%s, round %d: %d bytes came back wrong (accepted: %t)", twin.name, round, len(data), ok)
			}
		}
	}
}

// check compares the twins on any input. Ours may refuse more, and accept a
// frame that only the library's limit on windows refuses.
func (twin twin) check(t testing.TB, src []byte, size int) {
	t.Helper()
	if got, ok := decodeGuarded(t, twin.ours, src, size); ok {
		if want, err := twin.reference(src, size); err == nil && !bytes.Equal(got, want) {
			t.Fatalf("%s: the decoders disagree on %x", twin.name, src)
		}
	}
}

func TestOurDecodersSurviveDamage(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, twin := range twins(t) {
		for round := range 100 {
			data := sample(random, 1<<random.IntN(14))
			whole := twin.encoders[round%len(twin.encoders)](data)
			for range 100 {
				damaged := bytes.Clone(whole)
				damaged[random.IntN(1+random.IntN(len(damaged)))] ^= 1 << random.IntN(8)
				twin.check(t, damaged, len(data))
			}
			if _, ok := decodeGuarded(t, twin.ours, whole[:1+random.IntN(len(whole)-1)], len(data)); ok {
				t.Fatalf("%s: a truncated page was accepted", twin.name)
			}
		}
	}
}

func FuzzOurDecoders(f *testing.F) {
	random, all := rand.New(rand.NewPCG(5, 6)), twins(f)
	for round := range 24 {
		data, twin := sample(random, 16<<(round/3)), all[round%len(all)]
		f.Add(twin.encoders[0](data), uint16(len(data)))
	}
	f.Fuzz(func(t *testing.T, src []byte, size uint16) {
		for _, twin := range all {
			twin.check(t, src, int(size))
		}
	})
}

func TestEveryCodecHoldsPagesToTheirSize(t *testing.T) {
	data := sample(rand.New(rand.NewPCG(7, 8)), 5000)
	for _, kind := range []format.Codec{format.Uncompressed, format.Snappy, format.Gzip, format.Brotli, format.Zstd, format.LZ4Raw} {
		encoder, err := compress.GetCodec(compress.Compression(kind))
		if err != nil {
			t.Fatal(err)
		}
		stored := encoder.Encode(make([]byte, encoder.CompressBound(int64(len(data)))), data)
		stored = append(make([]byte, 0, len(stored)+Slack), stored...)
		for _, size := range []int{len(data), len(data) - 1, len(data) + 1} {
			dst := make([]byte, size, size+Slack)
			err := Decompress(kind, dst, stored)
			if size == len(data) && (err != nil || !bytes.Equal(dst, data)) || size != len(data) && fault.KindOf(err) != fault.Corrupt {
				t.Errorf("%s, %d bytes of %d: %v", kind, size, len(data), err)
			}
		}
	}
}

func TestImpossibleExpansionIsRefusedUnread(t *testing.T) {
	if err := Check(format.Snappy, 100, 1<<30); fault.KindOf(err) != fault.Corrupt {
		t.Errorf("got %v", err)
	}
}

func BenchmarkDecoders(b *testing.B) {
	data := sample(rand.New(rand.NewPCG(9, 10)), 1<<20)
	dst := make([]byte, len(data), len(data)+Slack)
	for _, twin := range twins(b) {
		src := append(twin.encoders[0](data), make([]byte, Slack)...)
		b.Run(twin.name, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				twin.ours(dst, src[:len(src)-Slack])
			}
		})
	}
}
