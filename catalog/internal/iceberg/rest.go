package iceberg

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"flightd/catalog/internal/table"
	"flightd/internal/fault"
)

const (
	// levelSeparator joins the parts of a nested namespace.
	levelSeparator = "\x1f"
	// maxNamespaceDepth bounds the search of a catalog.
	maxNamespaceDepth = 8
	// maxPages bounds one listing of a catalog whose tokens never end.
	maxPages = 100_000
	// listingPatience is how long a query waits for a catalog's new list of tables.
	listingPatience = time.Second
)

// RESTConfig is catalog.RESTConfig, which explains the fields and converts to it.
type RESTConfig struct{ URI, Warehouse, Token, Credential, TokenURI, Scope string }

// Identifier names a table of a REST catalog.
type Identifier struct {
	namespace string
	Name      string
}

// Schema spells the table's namespace, with dots between its parts.
func (id Identifier) Schema() string { return strings.ReplaceAll(id.namespace, levelSeparator, ".") }

// Catalog is a client of an Iceberg REST catalog. It is safe for concurrent use.
type Catalog struct {
	env      *table.Env
	client   *restClient
	lifetime context.Context
	stop     context.CancelFunc

	mu        sync.Mutex
	isListing bool
	listed    time.Time
	tables    []Identifier
	err       error
}

// NewCatalog sends no request yet. It allows a warehouse that is a place.
func NewCatalog(env *table.Env, config RESTConfig) (*Catalog, error) {
	client, err := newRESTClient(config)
	if err != nil {
		return nil, err
	}
	if w := config.Warehouse; strings.HasPrefix(w, "/") || strings.HasPrefix(w, "file:") || strings.HasPrefix(w, "s3") && strings.Contains(w, "://") {
		if _, err := env.Places.Allow(w); err != nil {
			return nil, err
		}
	}
	c := &Catalog{env: env, client: client}
	c.lifetime, c.stop = context.WithCancel(context.Background())
	return c, nil
}

// Close ends a running listing, and drops idle connections.
func (c *Catalog) Close() {
	c.stop()
	c.client.http.CloseIdleConnections()
}

// Tables lists the catalog, unless that was done within ttl. If the listing
// fails or is slow it returns the tables that it knew before, so that a catalog
// that is down does not hold up the queries of other tables.
func (c *Catalog) Tables(ctx context.Context, ttl time.Duration) ([]Identifier, error) {
	if done, patience := c.refresh(ttl); done != nil {
		select {
		case <-done:
		case <-time.After(patience):
		case <-ctx.Done():
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.tables, c.err
}

// refresh starts a listing if one is due, and tells how long it is worth waiting for.
func (c *Catalog) refresh(ttl time.Duration) (<-chan struct{}, time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.isListing || !c.listed.IsZero() && time.Since(c.listed) < ttl {
		return nil, 0
	}
	c.isListing = true
	done := make(chan struct{})
	go func() {
		defer close(done)
		tables, err := c.searchAll()
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.isListing, c.listed, c.err = false, time.Now(), err; err == nil {
			c.tables = tables
		}
	}()
	switch {
	case c.listed.IsZero():
		return done, restTimeout
	case c.err != nil:
		return nil, 0
	}
	return done, listingPatience
}

func (c *Catalog) searchAll() (_ []Identifier, err error) {
	defer fault.Recover(&err)
	return c.search(c.lifetime, nil)
}

type listPage struct {
	Namespaces  [][]string `json:"namespaces"`
	Identifiers []struct {
		Name string `json:"name"`
	} `json:"identifiers"`
	Next string `json:"next-page-token"`
}

// search returns the tables in the namespaces below one.
func (c *Catalog) search(ctx context.Context, parent []string) ([]Identifier, error) {
	query := url.Values{}
	if parent != nil {
		query.Set("parent", strings.Join(parent, levelSeparator))
	}
	children, err := c.listAll(ctx, query, "namespaces")
	if parent != nil && refusalIn(err).isFinal() {
		return nil, nil // not every catalog nests namespaces
	} else if err != nil {
		return nil, err
	}
	var tables []Identifier
	for _, child := range children.Namespaces {
		if len(child) <= len(parent) || len(child) > maxNamespaceDepth || !slices.Equal(child[:len(parent)], parent) {
			continue // some catalogs ignore the parent
		}
		namespace := strings.Join(child, levelSeparator)
		inside, err := c.listAll(ctx, url.Values{}, "namespaces", namespace, "tables")
		if refusalIn(err).isFinal() {
			inside, err = listPage{}, nil // dropped meanwhile, or not ours to see, though those below it may be
		}
		deeper, deeperErr := c.search(ctx, child)
		if err := cmp.Or(err, deeperErr); err != nil {
			return nil, err
		}
		for _, each := range inside.Identifiers {
			tables = append(tables, Identifier{namespace, each.Name})
		}
		tables = append(tables, deeper...)
	}
	return tables, nil
}

// listAll joins the pages of a listing.
func (c *Catalog) listAll(ctx context.Context, query url.Values, path ...string) (all listPage, err error) {
	for seen := map[string]bool{}; ; {
		var page listPage
		if err := c.client.get(ctx, &page, query, path...); err != nil && len(seen) > 0 {
			return all, withoutRefusal("following a listing", err)
		} else if err != nil {
			return all, err
		}
		all.Namespaces, all.Identifiers = append(all.Namespaces, page.Namespaces...), append(all.Identifiers, page.Identifiers...)
		if page.Next == "" {
			return all, nil
		} else if seen[page.Next] || len(seen) == maxPages {
			return all, fault.Invalidf("the catalog %s repeats a page of its listing, or never ends it", c.client.config.URI)
		}
		seen[page.Next] = true
		query.Set("pageToken", page.Next)
	}
}

// Loader returns the loader of one of the catalog's tables.
func (c *Catalog) Loader(id Identifier) *Loader {
	return &Loader{env: c.env, metadata: func(ctx context.Context) (*metadata, error) {
		var reply struct {
			Metadata metadata        `json:"metadata"`
			Config   catalogSettings `json:"config"`
		}
		if err := c.client.get(ctx, &reply, nil, "namespaces", id.namespace, "tables", id.Name); err != nil {
			return nil, err
		}
		// Such a catalog may filter rows or mask columns as it plans.
		if told, err := c.client.settings(ctx); err != nil || cmp.Or(reply.Config.Planning, told.Planning) == "server" {
			return nil, cmp.Or(err, fault.Unsupportedf("Iceberg tables whose scans the catalog must plan"))
		}
		return &reply.Metadata, reply.Metadata.complete()
	}}
}
