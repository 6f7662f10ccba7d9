package console

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"
)

// headers keep the page to its own files, out of frames, and from making markup
// of a string. Styles may be inline, since the editor adds its own.
var headers = map[string]string{
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Referrer-Policy":              "same-origin",
	"X-Content-Type-Options":       "nosniff",
	"Cache-Control":                "no-cache",
}

// guarded refuses the requests that another site's page can make a browser send.
func guarded(server Server, next http.Handler) http.Handler {
	origins := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range headers {
			w.Header().Set(name, value)
		}
		switch host := (&url.URL{Host: r.Host}).Hostname(); {
		case server.IsOpen() && r.TLS == nil && !isOwnName(host):
			// A site can point its own name at this machine, and is then of the same origin.
			refuse(w, "a server without users shows its console only at localhost, its machine's name or an IP address, and not at %q", host)
		case origins.Check(r) != nil:
			refuse(w, "the console takes calls only from its own page")
		case r.Method == http.MethodPost && r.Header.Get("Content-Type") != "application/json":
			// No form can send this type, and a script must ask first.
			refuse(w, "the console takes only calls of the type application/json")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func refuse(w http.ResponseWriter, format string, args ...any) {
	reply(w, http.StatusForbidden, problem{Message: fmt.Sprintf(format, args...)})
}

// isOwnName reports whether no stranger decides where a host name leads.
func isOwnName(host string) bool {
	_, notAnAddress := netip.ParseAddr(host)
	machine, _ := os.Hostname()
	return notAnAddress == nil || strings.EqualFold(host, "localhost") || machine != "" && strings.EqualFold(host, machine)
}
