// Package snappy decodes Snappy blocks of a known size, on processors with AVX2.
//
// Pages of numbers and codes are short literals and short copies in no order
// that a processor can predict. So the inner loop does not branch on which comes
// next, and copies whole registers into the slack after the buffers.
package snappy

// Slack is the spare capacity that both buffers must have.
const Slack = 128
