package client

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/url"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

// Remote says how to reach a server and log in.
type Remote struct {
	URI                   string // grpc://HOST:PORT or grpc+tls://HOST:PORT
	User, Password, Token string
	// The paths of PEM files: whom to trust, if not the system's authorities,
	// and who we are, for mutual TLS.
	CA, Certificate, Key string
}

// remote is a session on a server.
type remote struct {
	uri     string
	client  *flightsql.Client
	headers metadata.MD
}

// Dial connects to a server, logs in, and applies settings to the session.
func Dial(ctx context.Context, to Remote, settings map[string]string) (Conn, error) {
	address, security, err := to.transport()
	if err != nil {
		return nil, err
	}
	client, err := flightsql.NewClient(address, nil, []flight.ClientMiddleware{flight.NewClientCookieMiddleware()},
		grpc.WithTransportCredentials(security), grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)))
	if err != nil {
		return nil, err
	}
	r := &remote{uri: to.URI, client: client, headers: metadata.MD{}}
	if err = r.logIn(ctx, to); err == nil {
		err = r.apply(ctx, settings)
	}
	if err != nil {
		r.Close()
		return nil, r.plain(err)
	}
	return r, nil
}

func (to Remote) transport() (address string, _ credentials.TransportCredentials, _ error) {
	uri, err := url.Parse(to.URI)
	if err != nil || uri.Port() == "" || uri.User != nil {
		// The URI is not repeated, since it may hold a password.
		return "", nil, errors.New("--server takes grpc://HOST:PORT or grpc+tls://HOST:PORT")
	}
	switch uri.Scheme {
	case "grpc", "grpc+tcp":
		if to.CA+to.Certificate != "" {
			return "", nil, errors.New("certificates need a server URI that starts with grpc+tls://")
		}
		return uri.Host, insecure.NewCredentials(), nil
	case "grpc+tls":
		config, err := TLSConfig(to.CA, to.Certificate, to.Key)
		return uri.Host, credentials.NewTLS(config), err
	}
	return "", nil, fmt.Errorf("--server takes grpc:// or grpc+tls://, not %s://", uri.Scheme)
}

func (r *remote) logIn(ctx context.Context, to Remote) error {
	switch {
	case to.Token != "":
		r.headers.Set("authorization", "Bearer "+to.Token)
	case to.User != "":
		ctx, err := r.client.Client.AuthenticateBasicToken(ctx, to.User, to.Password)
		r.headers, _ = metadata.FromOutgoingContext(ctx)
		return err
	}
	return nil
}

// apply uses SET, not headers, so that a later SET can change the same setting.
func (r *remote) apply(ctx context.Context, settings map[string]string) error {
	for name, value := range settings {
		set := fmt.Sprintf(`SET "%s" = '%s'`, strings.ReplaceAll(name, `"`, `""`), strings.ReplaceAll(value, "'", "''"))
		if _, err := r.Query(ctx, Statement{SQL: set}); err != nil {
			return err
		}
	}
	return nil
}

func (r *remote) Query(ctx context.Context, s Statement) (*Result, error) {
	ctx = metadata.NewOutgoingContext(ctx, r.headers)
	if s.Explain != nil {
		ctx = metadata.AppendToOutgoingContext(ctx, "flightd-explain", s.Explain.Format, "flightd-analyze", strconv.FormatBool(s.Explain.Analyze))
	}
	var info *flight.FlightInfo
	var err error
	if s.Plan != nil {
		info, err = r.client.ExecuteSubstrait(ctx, flightsql.SubstraitPlan{Plan: s.Plan})
	} else {
		info, err = r.client.Execute(ctx, s.SQL)
	}
	if err != nil {
		return nil, r.plain(err)
	}
	schema, err := flight.DeserializeSchema(info.GetSchema(), r.client.Alloc)
	return &Result{Schema: schema, Each: func(ctx context.Context, visit func(arrow.RecordBatch) error) error {
		for _, endpoint := range info.GetEndpoint() {
			if err := r.fetch(ctx, endpoint.GetTicket(), visit); err != nil {
				return r.plain(err)
			}
		}
		return nil
	}}, err
}

func (r *remote) fetch(ctx context.Context, ticket *flight.Ticket, visit func(arrow.RecordBatch) error) error {
	ctx, cancel := context.WithCancel(metadata.NewOutgoingContext(ctx, r.headers))
	defer cancel()
	records, err := r.client.DoGet(ctx, ticket)
	if err != nil {
		return err
	}
	defer records.Release()
	for records.Next() {
		if err := visit(records.RecordBatch()); err != nil {
			return err
		}
	}
	return records.Err()
}

// plain strips gRPC's wrapping, so that an error reads as it would on a local lake.
func (r *remote) plain(err error) error {
	var wrapped interface{ GRPCStatus() *status.Status }
	if !errors.As(err, &wrapped) {
		return err
	}
	switch reply := wrapped.GRPCStatus(); reply.Code() {
	case codes.Canceled:
		if reply.Message() == context.Canceled.Error() {
			return context.Canceled
		}
		return errors.New(reply.Message()) // somebody else did it
	case codes.Unavailable:
		return fmt.Errorf("cannot reach %s: %s", r.uri, reply.Message())
	default:
		return errors.New(reply.Message())
	}
}

// Close has nothing to tell the server: the session ends with the connection.
func (r *remote) Close() { _ = r.client.Close() }
