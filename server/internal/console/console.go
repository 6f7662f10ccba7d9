// Package console is a web page on which people write queries and see what they read.
//
// The page is the embedded folder static: plain modules that need no build,
// and one bundle of CodeMirror that the folder editor describes. It makes
// calls with a JSON body to /api/NAME, as a user of the server.
package console

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"time"

	"flightd/internal/engine"
	"flightd/internal/fault"
	"flightd/internal/release"
)

const (
	// maxBody holds the longest SQL text, or a plan of 8 MiB in base64.
	maxBody = 12 << 20
	// transferTimeout is how long a browser has to send a call, and to take its answer.
	transferTimeout = time.Minute
)

//go:embed static
var static embed.FS

// Server is what the console is served by.
type Server interface {
	// IsOpen reports whether anyone may query, without credentials.
	IsOpen() bool
	// Admit runs work as the user of a request of so many bytes, and returns a gRPC status.
	Admit(request *http.Request, bytes int64, work func(context.Context, Caller) error) error
}

// Caller is the server as one user sees it.
type Caller interface {
	// LogIn returns a token that stands for the caller, or "" if they came with one.
	LogIn() (user, token string, err error)
	// Engine returns the engine, and a request with the caller's grants and settings.
	Engine() (*engine.Engine, engine.Request, error)
	// Plan prepares a traced statement, which is then listed as a query.
	Plan(ctx context.Context, sql string, plan []byte) (*engine.Statement, error)
	// Start is Plan, and makes a side effect happen. The statement is then nil,
	// and changed counts the rows that were written, if it writes.
	Start(ctx context.Context, sql string, plan []byte) (_ *engine.Statement, changed *int64, err error)
}

// Mount adds the console to a mux: the page at /, its files and its calls.
func Mount(mux *http.ServeMux, server Server) {
	for pattern, handler := range map[string]http.HandlerFunc{
		"GET /{$}": func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, static, "static/index.html") },
		"GET /console/{file...}": func(w http.ResponseWriter, r *http.Request) {
			http.ServeFileFS(w, r, static, "static/"+r.PathValue("file"))
		},
		"POST /api/login":   call(server, logIn),
		"POST /api/tables":  call(server, listTables),
		"POST /api/columns": call(server, listColumns),
		"POST /api/keys":    call(server, frequentKeys),
		"POST /api/check":   call(server, check),
		"POST /api/query":   call(server, run),
		"POST /api/queries": call(server, listQueries),
		"POST /api/cancel":  call(server, cancel),
	} {
		mux.Handle(pattern, guarded(server, handler))
	}
}

// call serves a function from a JSON body to a JSON answer.
func call[In, Out any](server Server, answer func(context.Context, Caller, In) (Out, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		// Every page asks first without credentials, which is no failed login.
		if r.Header.Get("Authorization") == "" && !server.IsOpen() && (r.TLS == nil || len(r.TLS.VerifiedChains) == 0) {
			reply(w, http.StatusUnauthorized, problem{Message: "this server needs a login"})
			return
		}
		bytes := r.ContentLength
		if bytes < 0 || bytes > maxBody {
			bytes = maxBody
		}
		var out Out
		err := server.Admit(r, bytes, func(ctx context.Context, caller Caller) error {
			in, err := decode[In](w, r)
			if err == nil {
				out, err = answer(ctx, caller, in)
			}
			return err
		})
		if err != nil {
			reply(w, statusOf(err), problemOf(err))
			return
		}
		reply(w, http.StatusOK, out)
	}
}

// decode reads the body to its end, after which net/http notices a browser that hangs up.
func decode[In any](w http.ResponseWriter, r *http.Request) (in In, err error) {
	connection := http.NewResponseController(w)
	_ = connection.SetReadDeadline(time.Now().Add(transferTimeout)) // it fails only without a connection
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if _, isLarge := errors.AsType[*http.MaxBytesError](err); isLarge {
		return in, fault.Errorf(fault.Exhausted, "the request is larger than the console's limit of %d MiB", maxBody>>20)
	}
	if err == nil {
		_ = connection.SetReadDeadline(time.Time{})
		err = json.Unmarshal(body, &in)
	}
	if err != nil {
		return in, fault.Invalidf("the request cannot be read: %w", err)
	}
	return in, nil
}

func reply(w http.ResponseWriter, status int, body any) {
	connection := http.NewResponseController(w)
	_ = connection.SetWriteDeadline(time.Now().Add(transferTimeout))
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the browser has gone
}

type login struct {
	User      string   `json:"user"`
	Token     string   `json:"token"`
	Version   string   `json:"version"`
	Functions []string `json:"functions"`
}

func logIn(_ context.Context, caller Caller, _ struct{}) (login, error) {
	user, token, err := caller.LogIn()
	return login{User: user, Token: token, Version: release.Version, Functions: engine.Functions()}, err
}
