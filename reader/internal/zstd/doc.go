// Package zstd decodes Zstandard frames (RFC 8878) of a known size, on
// processors with AVX2 and BMI2.
//
// Decompression is most of the time of a scan. A page is decoded whole, into a
// buffer with slack after it, so there is no window to keep and every copy can
// be whole registers. Literals are decoded two to a table lookup.
package zstd

// Slack is the spare capacity that both buffers must have.
const Slack = 64
