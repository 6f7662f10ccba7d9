// Package versionspb is generated from versions.proto: the fields of other
// versions of Substrait than that of package substraitpb.
package versionspb
