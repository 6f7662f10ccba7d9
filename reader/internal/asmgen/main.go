// Command asmgen writes the reader's amd64 assembly. It is a module of its own,
// so that flightd does not depend on avo. Run `go generate` in this folder.
package main

//go:generate go run . -out ../packed/kernels_amd64.s packed
//go:generate go run . -out ../snappy/decode_amd64.s snappy
//go:generate go run . -out ../zstd/kernels_amd64.s zstd

import (
	"flag"
	"log"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

var kernels = map[string][]func(){
	"packed": {unpack, match},
	"snappy": {snappyElements},
	"zstd":   {huffmanRounds, decodeSequences, executeSequences},
}

func main() {
	flag.Parse()
	if kernels[flag.Arg(0)] == nil {
		log.Fatalf("there are no kernels for package %q", flag.Arg(0))
	}
	for _, kernel := range kernels[flag.Arg(0)] {
		kernel()
	}
	Generate()
}

func param(name string) reg.Register { return Load(Param(name), GP64()) }

// at is the memory at a pointer plus a constant.
func at(base reg.Register, offset int) Mem { return Mem{Base: base, Disp: offset} }

// indexed is the memory at base + index*scale + offset.
func indexed(base, index reg.Register, scale uint8, offset int) Mem {
	return Mem{Base: base, Index: index, Scale: scale, Disp: offset}
}

// loaded returns a new register with the value of an operand.
func loaded(from Op) reg.GPVirtual {
	r := GP64()
	MOVQ(from, r)
	return r
}
