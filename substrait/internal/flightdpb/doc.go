// Package flightdpb is generated from extensions/flightd.proto.
package flightdpb
