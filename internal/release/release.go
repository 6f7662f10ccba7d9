// Package release says which flightd this is.
package release

// Version is the release's number.
const Version = "0.1.0"
