package iceberg

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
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
)

// restClient sends a catalog's requests, with a token that it renews when refused.
type restClient struct {
	config RESTConfig
	http   *http.Client

	mu    sync.Mutex
	base  string // of all paths, once the catalog has told its prefix
	token string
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

// get decodes the answer for a path below the catalog's prefix.
func (c *restClient) get(ctx context.Context, into any, query url.Values, path ...string) error {
	uri, err := c.baseURI(ctx)
	if err != nil {
		return err
	}
	for _, part := range path {
		uri += "/" + url.PathEscape(part)
	}
	return c.getURI(ctx, into, uri, query)
}

func (c *restClient) baseURI(ctx context.Context) (string, error) {
	c.mu.Lock()
	base := c.base
	c.mu.Unlock()
	if base != "" {
		return base, nil
	}
	query := url.Values{}
	if c.config.Warehouse != "" {
		query.Set("warehouse", c.config.Warehouse)
	}
	var settings struct{ Defaults, Overrides struct{ Prefix string } }
	if err := c.getURI(ctx, &settings, c.config.URI+"/v1/config", query); err != nil {
		return "", err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.base = strings.TrimRight(c.config.URI+"/v1/"+cmp.Or(settings.Overrides.Prefix, settings.Defaults.Prefix), "/")
	return c.base, nil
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
		case statusOf(err) == http.StatusUnauthorized && c.config.Credential != "" && token != "" && refused == "":
			refused = token
		case fault.KindOf(err) != fault.Stale || attempt >= restAttempts:
			return err
		default:
			select {
			case <-time.After(restBackoff << attempt):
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
		return "", err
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
	body := json.NewDecoder(io.LimitReader(response.Body, store.MaxFetchBytes))
	if response.StatusCode != http.StatusOK {
		var reply struct{ Error struct{ Message string } }
		_ = body.Decode(&reply) // the status alone will do
		return refusal{uri, response.StatusCode, reply.Error.Message}.classified()
	}
	if err := body.Decode(into); err != nil {
		return cmp.Or(ctx.Err(), fault.Corruptf("%s: the catalog's answer is damaged: %w", uri, err))
	}
	return nil
}

// refusal is an answer other than 200.
type refusal struct {
	uri     string
	status  int
	message string
}

func (r refusal) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("%s: the catalog answered %d %s: %s", r.uri, r.status, http.StatusText(r.status), r.message), ": ")
}

func (r refusal) classified() error {
	kind := fault.Invalid
	switch {
	case r.status == http.StatusUnauthorized || r.status == http.StatusForbidden:
		kind = fault.Denied
	case r.status == http.StatusTooManyRequests || r.status >= http.StatusInternalServerError:
		kind = fault.Stale
	}
	return fault.Errorf(kind, "%w", r)
}

func statusOf(err error) int {
	r, _ := errors.AsType[refusal](err)
	return r.status
}
