package iceberg

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"flightd/internal/fault"
	"flightd/internal/store"
)

const (
	restTimeout  = 20 * time.Second
	restAttempts = 3
	restBackoff  = 100 * time.Millisecond
	// longestRetryAfter is as much of a catalog's Retry-After as a query waits.
	longestRetryAfter = 5 * time.Second
	// statusTokenExpired is the protocol's own alternative to 401.
	statusTokenExpired = 419
)

// restClient sends a catalog's requests, with a token that it renews when refused.
type restClient struct {
	config RESTConfig
	http   *http.Client

	mu    sync.Mutex
	told  *catalogSettings // nil until the catalog has been asked
	token string
}

// catalogSettings are those of a catalog's properties that concern a reader.
type catalogSettings struct {
	Prefix    string `json:"prefix"`
	Separator string `json:"namespace-separator"`
	Planning  string `json:"scan-planning-mode"`
}

func newRESTClient(config RESTConfig) (*restClient, error) {
	config.URI = strings.TrimRight(config.URI, "/")
	if uri, err := url.Parse(config.URI); err != nil || uri.Scheme != "http" && uri.Scheme != "https" || uri.Host == "" {
		return nil, fault.Invalidf("the catalog's uri %q is no http or https URL", config.URI)
	}
	client := &http.Client{
		Timeout: restTimeout, Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, IdleConnTimeout: time.Minute},
		// Only the configuration says which hosts we talk to.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return &restClient{config: config, http: client, token: config.Token}, nil
}

// get decodes the answer for a path below the catalog's prefix. Namespaces, in
// the path and as the parent, have levelSeparator between their parts.
func (c *restClient) get(ctx context.Context, into any, query url.Values, path ...string) error {
	settings, err := c.settings(ctx)
	if err != nil {
		return err
	}
	uri := strings.TrimRight(c.config.URI+"/v1/"+settings.Prefix, "/")
	for _, part := range path {
		// Java's servers take a plus for a space.
		uri += "/" + strings.ReplaceAll(url.PathEscape(strings.ReplaceAll(part, levelSeparator, settings.Separator)), "+", "%2B")
	}
	if query = maps.Clone(query); query.Has("parent") {
		query.Set("parent", strings.ReplaceAll(query.Get("parent"), levelSeparator, settings.Separator))
	}
	return c.getURI(ctx, into, uri, query)
}

func (c *restClient) settings(ctx context.Context) (*catalogSettings, error) {
	c.mu.Lock()
	told := c.told
	c.mu.Unlock()
	if told != nil {
		return told, nil
	}
	query := url.Values{}
	if c.config.Warehouse != "" {
		query.Set("warehouse", c.config.Warehouse)
	}
	var reply struct{ Defaults, Overrides catalogSettings }
	if err := c.getURI(ctx, &reply, c.config.URI+"/v1/config", query); err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.told = &catalogSettings{
		Prefix:    cmp.Or(reply.Overrides.Prefix, reply.Defaults.Prefix),
		Separator: cmp.Or(store.Unescape(cmp.Or(reply.Overrides.Separator, reply.Defaults.Separator)), levelSeparator),
		Planning:  cmp.Or(reply.Overrides.Planning, reply.Defaults.Planning),
	}
	return c.told, nil
}

func (c *restClient) getURI(ctx context.Context, into any, uri string, query url.Values) error {
	if len(query) > 0 {
		uri += "?" + query.Encode()
	}
	for attempt, refused := 1, ""; ; attempt++ {
		token, err := c.tokenOtherThan(ctx, refused)
		if err == nil {
			err = c.send(ctx, into, http.MethodGet, uri, token, nil)
		}
		switch {
		case refusalIn(err).wantsNewToken() && c.config.Credential != "" && token != "" && refused == "":
			refused = token
		case fault.KindOf(err) != fault.Stale || attempt >= restAttempts:
			return err
		default:
			select {
			case <-time.After(max(restBackoff<<attempt, refusalIn(err).retryAfter)):
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
}

// tokenOtherThan exchanges the credential for a token, if there is none but the refused one.
func (c *restClient) tokenOtherThan(ctx context.Context, refused string) (string, error) {
	c.mu.Lock()
	token := c.token
	c.mu.Unlock()
	if token != "" && token != refused || c.config.Credential == "" {
		return token, nil
	}
	form := url.Values{"grant_type": {"client_credentials"}, "scope": {cmp.Or(c.config.Scope, "catalog")}, "client_secret": {c.config.Credential}}
	if id, secret, ok := strings.Cut(c.config.Credential, ":"); ok {
		form["client_id"], form["client_secret"] = []string{id}, []string{secret}
	}
	var granted struct {
		Token string `json:"access_token"`
	}
	if err := c.send(ctx, &granted, http.MethodPost, cmp.Or(c.config.TokenURI, c.config.URI+"/v1/oauth/tokens"), "", form); err != nil {
		return "", withoutRefusal("getting a token", err)
	} else if granted.Token == "" {
		return "", fault.Errorf(fault.Denied, "the catalog %s granted no access_token", c.config.URI)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.token = granted.Token
	return c.token, nil
}

// send gives a fault.Stale error where a retry may work.
func (c *restClient) send(ctx context.Context, into any, method, uri, token string, form url.Values) error {
	request, err := http.NewRequestWithContext(ctx, method, uri, strings.NewReader(form.Encode()))
	if err != nil {
		return fault.Invalidf("%w", err)
	}
	if form != nil {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return cmp.Or(ctx.Err(), fault.Errorf(fault.Stale, "the catalog cannot be reached: %w", err))
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, store.MaxFetchBytes))
	switch {
	case response.StatusCode != http.StatusOK:
		return newRefusal(uri, response, body).classified()
	case err != nil:
		return cmp.Or(ctx.Err(), fault.Errorf(fault.Stale, "%s: the catalog's answer was cut short: %w", uri, err))
	}
	if err := json.Unmarshal(body, into); err != nil {
		return fault.Corruptf("%s: the catalog's answer is damaged: %w", uri, err)
	}
	return nil
}

// refusal is an answer other than 200.
type refusal struct {
	uri        string
	status     int
	message    string
	retryAfter time.Duration
}

func newRefusal(uri string, response *http.Response, body []byte) refusal {
	var reply struct {
		Error       struct{ Message string }
		Description string `json:"error_description"` // OAuth's
	}
	_ = json.Unmarshal(body, &reply) // the status alone will do
	return refusal{uri, response.StatusCode, cmp.Or(reply.Error.Message, reply.Description), retryAfter(response.Header.Get("Retry-After"))}
}

// retryAfter reads a number of seconds or a date. It is zero for any other text.
func retryAfter(text string) time.Duration {
	wait, _ := time.ParseDuration(text + "s")
	if at, err := http.ParseTime(text); err == nil {
		wait = time.Until(at)
	}
	return min(max(wait, 0), longestRetryAfter)
}

func (r refusal) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("%s: the catalog answered %d %s: %s", r.uri, r.status, http.StatusText(r.status), r.message), ": ")
}

func (r refusal) wantsNewToken() bool {
	return r.status == http.StatusUnauthorized || r.status == statusTokenExpired
}

func (r refusal) isTransient() bool {
	return r.status == http.StatusRequestTimeout || r.status == http.StatusTooManyRequests ||
		r.status >= http.StatusInternalServerError && r.status != http.StatusNotImplemented
}

// isFinal is true if the catalog lacks what was asked for, or will not show it.
func (r refusal) isFinal() bool {
	return r.status >= http.StatusBadRequest && !r.wantsNewToken() && !r.isTransient()
}

func (r refusal) classified() error {
	kind := fault.Invalid
	switch {
	case r.wantsNewToken() || r.status == http.StatusForbidden:
		kind = fault.Denied
	case r.isTransient():
		kind = fault.Stale
	}
	return fault.Errorf(kind, "%w", r)
}

// refusalIn is zero for an error of another cause.
func refusalIn(err error) refusal {
	r, _ := errors.AsType[refusal](err)
	return r
}

// withoutRefusal drops a status that would pass for that of a missing namespace.
func withoutRefusal(doing string, err error) error {
	return fault.Errorf(fault.KindOf(err), "%s: %s", doing, err.Error())
}
