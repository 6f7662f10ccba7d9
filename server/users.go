package server

import (
	"crypto/tls"
	"fmt"
	"slices"
	"strings"

	"flightd/server/internal/auth"
	"flightd/server/internal/service"
)

// profile is what the configuration says of a user.
type profile struct {
	service.Rights
	isAdmin bool
	limits  Limits
}

// profiles holds a profile for each configured user.
type profiles struct {
	byName map[string]profile
	// anyone is for a server without users, where all may read and write.
	anyone profile
}

func newProfiles(config Config) (profiles, error) {
	all := profiles{byName: map[string]profile{}, anyone: profile{limits: config.UserLimits.or(config.Limits)}}
	for name, user := range config.Users {
		if name == "" || strings.Contains(name, ":") {
			return all, fmt.Errorf("user %q: a name cannot be empty or hold a colon", name)
		}
		settings, err := canonicalSettings(user.Settings)
		if err == nil {
			err = user.Limits.check()
		}
		if err != nil {
			return all, fmt.Errorf("user %q: %w", name, err)
		}
		all.byName[name] = profile{
			Rights:  service.Rights{MayRead: grantsOf(user), ReadOnly: !user.Write, Settings: settings},
			isAdmin: user.Admin, limits: user.Limits.or(all.anyone.limits),
		}
	}
	return all, nil
}

func (p profiles) of(account string) profile {
	if configured, ok := p.byName[account]; ok {
		return configured
	}
	return p.anyone
}

// grantsOf compares names exactly, since a lake can hold two that differ only in case.
func grantsOf(user User) func(schema, table string) bool {
	if user.Schemas == nil && user.Tables == nil {
		return nil
	}
	schemas, tables := slices.Clone(user.Schemas), map[[2]string]bool{}
	for _, name := range user.Tables {
		schema, table, qualified := strings.Cut(name, ".")
		if !qualified {
			schema, table = "main", name
		}
		tables[[2]string{schema, table}] = true
	}
	return func(schema, table string) bool {
		return tables[[2]string{schema, table}] || slices.Contains(schemas, schema)
	}
}

func (c *Config) authentication() auth.Config {
	accounts := make(map[string]auth.Account, len(c.Users))
	for name, user := range c.Users {
		accounts[name] = auth.Account{PasswordHash: user.PasswordHash, Tokens: user.Tokens}
	}
	return auth.Config{
		Accounts: accounts, JWT: (*auth.JWTConfig)(c.JWT), Secret: c.SigningKey, Idle: c.IdleTimeout,
		Certificates: c.TLS != nil && c.TLS.ClientAuth == tls.RequireAndVerifyClientCert,
	}
}
