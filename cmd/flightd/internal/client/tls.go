package client

import "crypto/tls"

// TLSConfig returns a client's configuration from PEM files, each of which may be left out.
func TLSConfig(authorities, certificate, key string) (*tls.Config, error) {
	return Remote{CA: authorities, Certificate: certificate, Key: key}.tls()
}
