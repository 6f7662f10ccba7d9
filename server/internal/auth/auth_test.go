package auth

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	"golang.org/x/crypto/bcrypt"
)

const anaToken, botToken = "ana-token-0123456789", "bot-token-0123456789"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func testConfig() Config {
	return Config{Secret: []byte("secret"), Idle: time.Hour, Accounts: map[string]Account{
		"ana": {PasswordHash: string(must(bcrypt.GenerateFromPassword([]byte("p:ß"), bcrypt.MinCost))), Tokens: []string{anaToken}},
		"bot": {Tokens: []string{fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(botToken)))}},
	}}
}

func basic(pair string) string { return "Basic " + base64.StdEncoding.EncodeToString([]byte(pair)) }

// outcome is the user whom a header logs in, or the refusal.
func outcome(t *testing.T, a *Authenticator, header string) string {
	who, err := a.Identify(t.Context(), Credentials{Authorization: header, Host: "here"})
	if err != nil {
		return err.Error()
	}
	return "user " + who.User + " as " + who.Account
}

func expect(t *testing.T, a *Authenticator, header, want string) {
	t.Helper()
	if got := outcome(t, a, header); !strings.Contains(got, want) {
		t.Errorf("%.60q: %s, want %s", header, got, want)
	}
}

func TestPasswordsAndStaticTokens(t *testing.T) {
	a := must(New(testConfig()))
	for _, c := range [][2]string{
		{basic("ana:p:ß"), "user ana"},
		{strings.TrimRight(basic("ana:p:ß"), "="), "user ana"},
		{basic("ana:p:ss"), "wrong user name or password"},
		{basic("eve:p:ß"), "wrong user name or password"},
		{basic("bot:p:ß"), "wrong user name or password"},
		{basic("bot:"), "wrong user name or password"},
		{basic("anything:" + botToken), "user bot"},
		{"bearer  " + anaToken, "user ana"},
		{"Bearer " + botToken, "user bot"},
		{"Bearer " + testConfig().Accounts["bot"].Tokens[0], "not known"},
		{"Bearer", "not known"},
		{"Bearer None", "needs a login"},
		{"", "needs a login"},
		{"Basic !", "must be"},
		{"Digest x", "must be"},
	} {
		expect(t, a, c[0], c[1])
	}
}

func TestMistakesInTheConfigurationNameTheUserAndNotTheSecret(t *testing.T) {
	for want, account := range map[string]Account{
		"not a bcrypt hash": {PasswordHash: "hunter2"},
		"shorter than 16":   {Tokens: []string{"hunter2"}},
		"64 hex digits":     {Tokens: []string{"sha256:hunter2"}},
		"the same token":    {Tokens: []string{botToken}},
	} {
		config := testConfig()
		config.Accounts["eve"] = account
		_, err := New(config)
		if text := fmt.Sprint(err); !strings.Contains(text, want) || !strings.Contains(text, `"eve"`) || strings.Contains(text, "hunter2") {
			t.Errorf("New: %v, want %s", err, want)
		}
	}
}

func TestFailedLoginsAreThrottled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := must(New(testConfig()))
		expect(t, a, basic("ana:p:ß"), "user ana")
		earlier := "Bearer " + must(a.LogIn(identityOf("ana")))
		for i := range userFailures {
			expect(t, a, basic(fmt.Sprint("ana:", i)), "wrong user name")
		}
		expect(t, a, basic("ana:guess"), "too many failed logins")
		expect(t, a, basic("ana:p:ß"), "too many failed logins")
		expect(t, a, earlier, "user ana")
		expect(t, a, "Bearer "+botToken, "user bot")
		if _, err := a.Identify(t.Context(), Credentials{Authorization: basic("ana:p:ß"), Host: "elsewhere"}); err != nil {
			t.Errorf("another host was refused: %v", err)
		}
		time.Sleep(userRecovery)
		expect(t, a, basic("ana:p:ß"), "user ana")

		for i := range hostFailures {
			outcome(t, a, basic(fmt.Sprint("user", i, ":guess")))
		}
		expect(t, a, basic("fresh:guess"), "too many failed logins")
		time.Sleep(time.Hour)
	})
}

func TestLoginsLastWhileTheyAreUsed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config := testConfig()
		a := must(New(config))
		used, leaked := "Bearer "+must(a.LogIn(identityOf("ana"))), "Bearer "+must(a.LogIn(identityOf("ana")))
		expect(t, a, leaked, "user ana")
		expect(t, must(New(config)), used, "user ana")
		expect(t, a, used[:len(used)-4], "connect again")

		config.Accounts = maps.Clone(config.Accounts)
		config.Accounts["ana"] = Account{Tokens: []string{"a-new-token-0123456789"}}
		expect(t, must(New(config)), used, "connect again")

		for range 3 {
			time.Sleep(50 * time.Minute)
			expect(t, a, used, "user ana")
		}
		expect(t, a, leaked, "expired")
		time.Sleep(2 * time.Hour)
		expect(t, a, used, "expired")
	})
}

func TestAddingUsersEndsAnonymousLogins(t *testing.T) {
	open := testConfig()
	open.Accounts = nil
	anonymous := must(must(New(open)).LogIn(identityOf(Anonymous)))
	expect(t, must(New(testConfig())), "Bearer "+anonymous, "connect again")
}

func TestCertificatesNameUsers(t *testing.T) {
	config := testConfig()
	config.Certificates = true
	if who, err := must(New(config)).Identify(t.Context(), Credentials{Certified: true, CommonName: "bot"}); err != nil || who.User != "bot" {
		t.Errorf("a configured name gave %+v, %v", who, err)
	}
	if _, err := must(New(config)).Identify(t.Context(), Credentials{Certified: true, CommonName: "eve"}); !errors.Is(err, errNoCredentials) {
		t.Errorf("an unknown name gave %v", err)
	}
}

// issuer signs JWTs with a key that it publishes in a file.
type issuer struct {
	key jose.JSONWebKey
}

func newIssuer(t *testing.T, path string) issuer {
	_, private, _ := ed25519.GenerateKey(nil)
	key := jose.JSONWebKey{Key: private, KeyID: "k1"}
	if err := os.WriteFile(path, must(json.Marshal(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{key.Public()}})), 0o600); err != nil {
		t.Fatal(err)
	}
	return issuer{key}
}

func (i issuer) sign(changes map[string]any) string {
	claims := map[string]any{"iss": "idp", "aud": "flightd", "sub": "ana", "exp": time.Now().Add(10 * time.Minute).Unix()}
	maps.Copy(claims, changes)
	signer := must(jose.NewSigner(jose.SigningKey{Algorithm: jose.EdDSA, Key: i.key}, nil))
	return must(jwt.Signed(signer).Claims(claims).Serialize())
}

func TestJWTs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config := testConfig()
		config.JWT = &JWTConfig{KeySet: filepath.Join(t.TempDir(), "keys.json"), Issuer: "idp", Audience: "flightd"}
		stranger, idp := newIssuer(t, config.JWT.KeySet), newIssuer(t, config.JWT.KeySet)
		a := must(New(config))
		for want, changes := range map[string]map[string]any{
			"user ana as ana":  nil,
			"expired":          {"exp": time.Now().Add(-time.Hour).Unix()},
			"no expiry":        {"exp": nil},
			"not valid yet":    {"nbf": time.Now().Add(time.Hour).Unix()},
			"invalid issuer":   {"iss": "other"},
			"invalid audience": {"aud": "other"},
			"names no user":    {"sub": ""},
			"is not a user":    {"sub": "eve"},
		} {
			expect(t, a, "Bearer "+idp.sign(changes), want)
		}
		expect(t, a, basic("token:"+idp.sign(nil)), "user ana")
		expect(t, a, "Bearer "+stranger.sign(nil), "not signed by a key")
		unsigned := base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + "." + strings.Split(idp.sign(nil), ".")[1] + "."
		expect(t, a, "Bearer "+unsigned, "public-key algorithm")

		config.JWT.DefaultUser = "bot"
		expect(t, must(New(config)), "Bearer "+idp.sign(map[string]any{"sub": "eve"}), "user eve as bot")

		login := "Bearer " + must(a.LogIn(must(a.Identify(t.Context(), Credentials{Authorization: "Bearer " + idp.sign(nil)}))))
		expect(t, a, login, "user ana")
		rotated := newIssuer(t, config.JWT.KeySet)
		time.Sleep(20 * time.Minute)
		expect(t, a, login, "expired")
		expect(t, a, "Bearer "+rotated.sign(nil), "user ana")
		expect(t, a, "Bearer "+idp.sign(nil), "not signed by a key")
		time.Sleep(2 * time.Hour)
	})
}
