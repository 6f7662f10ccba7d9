package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"flightd/internal/fault"
)

// These tests are of answers that a real service cannot be made to give. The
// rest is tested against SeaweedFS, in integration/test_s3.py.

const contents = "0123456789abcdefghij"

func serveBucket(t *testing.T, config S3Config, handle http.HandlerFunc) Object {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	config.Endpoint, config.Region = server.URL, "test"
	bucket, err := NewBucket("bucket", config)
	check(t, err)
	return Object{Store: bucket, Path: "key", Size: int64(len(contents)), Version: "v1"}
}

var keys = S3Config{AccessKeyID: "id", SecretAccessKey: "secret"}

func serveVersion(version string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", `"`+version+`"`)
		http.ServeContent(w, r, "", longAgo, strings.NewReader(contents))
	}
}

// cutWriter sends three bytes of a body, and breaks the connection.
type cutWriter struct{ http.ResponseWriter }

func (w cutWriter) Write(data []byte) (int, error) {
	if len(data) <= 3 {
		return w.ResponseWriter.Write(data)
	}
	_, _ = w.ResponseWriter.Write(data[:3])
	w.ResponseWriter.(http.Flusher).Flush()
	panic(http.ErrAbortHandler)
}

func TestCutBodiesAreResumed(t *testing.T) {
	object := serveBucket(t, keys, func(w http.ResponseWriter, r *http.Request) { serveVersion("v1")(cutWriter{w}, r) })
	got, err := read(t, object)
	whole, fetchErr := object.Location().Fetch(t.Context())
	if check(t, errors.Join(err, fetchErr)); got != contents || string(whole) != contents {
		t.Errorf("got %q and %q", got, whole)
	}
}

func TestServiceThatIgnoresHeadersIsCaught(t *testing.T) {
	for header, want := range map[string]fault.Kind{"": fault.Stale, "If-Match": fault.Stale, "Range": fault.Invalid} {
		object := serveBucket(t, keys, func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Del(header); header == "Range" {
				serveVersion("v1")(w, r)
			} else {
				serveVersion("v2")(w, r)
			}
		})
		if err := object.ReadAt(t.Context(), make([]byte, 2), 5); fault.KindOf(err) != want {
			t.Errorf("without %q: %v", header, err)
		}
	}
}

func TestCancellationEndsRetries(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	var requests atomic.Int64
	object := serveBucket(t, keys, func(w http.ResponseWriter, _ *http.Request) {
		if requests.Add(1) == 2 {
			cancel()
		}
		w.WriteHeader(http.StatusServiceUnavailable)
	})
	if _, err := object.Store.List(ctx, "", ""); !errors.Is(err, context.Canceled) || requests.Load() != 2 {
		t.Errorf("%v after %d requests", err, requests.Load())
	}
}

// The providers are only listed: no test may look for the machine's credentials.
func TestExplicitKeysAreTheOnlyProvider(t *testing.T) {
	providers := keys.providers()
	if _, isStatic := providers[0].(*credentials.Static); !isStatic || len(providers) != 1 {
		t.Errorf("got %T and %d more", providers[0], len(providers)-1)
	}
}

func TestRequestsAreSignedUnlessAnonymous(t *testing.T) {
	for want, config := range map[string]S3Config{"Credential=id/": keys, "unsigned": {Anonymous: true}} {
		signed := make(chan string, 1)
		_, err := read(t, serveBucket(t, config, func(w http.ResponseWriter, r *http.Request) {
			signed <- cmp.Or(r.Header.Get("Authorization"), "unsigned")
			serveVersion("v1")(w, r)
		}))
		check(t, err)
		if got := <-signed; !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestListingsGoOnPastEmptyAndFalsePages(t *testing.T) {
	page := func(contents, next string) string {
		return fmt.Sprintf("<ListBucketResult>%s<IsTruncated>%t</IsTruncated><NextContinuationToken>%s</NextContinuationToken></ListBucketResult>",
			contents, next != "", next)
	}
	key := func(name string) string { return "<Contents><Key>" + name + "</Key></Contents>" }
	replies := []string{page("", "1"), page(key("a"), "2"), "<html>Please wait</html>", "<Error><Code>SlowDown</Code></Error>", "", page(key("b"), "3"), page("", "")}
	var served atomic.Int64
	object := serveBucket(t, keys, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, replies[served.Add(1)-1]) })
	entries, err := object.Store.List(t.Context(), "", "")
	if check(t, err); len(entries) != 2 || entries[1].Path != "b" {
		t.Errorf("got %v", entries)
	}
}

func TestAListingThatGoesRoundIsEnded(t *testing.T) {
	var page strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&page, "<Contents><Key>%04d</Key></Contents>", i)
	}
	object := serveBucket(t, keys, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, "<ListBucketResult>%s<IsTruncated>true</IsTruncated><NextContinuationToken>1</NextContinuationToken></ListBucketResult>", &page)
	})
	if _, err := object.Store.List(t.Context(), "", ""); err == nil || !strings.Contains(err.Error(), "repeats a page") {
		t.Errorf("got %v", err)
	}
}

func answerError(w http.ResponseWriter, status int, code, region string) {
	w.WriteHeader(status)
	fmt.Fprintf(w, "<Error><Code>%s</Code><Region>%s</Region></Error>", code, region)
}

func TestRefusalsThatPassAreRetried(t *testing.T) {
	codes := []string{"Throttling", "ExpiredToken", "RequestLimitExceeded"}
	var served atomic.Int64
	_, err := read(t, serveBucket(t, keys, func(w http.ResponseWriter, r *http.Request) {
		if n := int(served.Add(1)); n <= len(codes) {
			answerError(w, http.StatusBadRequest, codes[n-1], "")
		} else {
			serveVersion("v1")(w, r)
		}
	}))
	check(t, err)
}

func TestTheRegionIsLearnedOrNamed(t *testing.T) {
	object := serveBucket(t, keys, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Query().Has("location"):
			answerError(w, http.StatusForbidden, minio.AccessDenied, "")
		case !strings.Contains(r.Header.Get("Authorization"), "/eu-west-1/"):
			answerError(w, http.StatusBadRequest, minio.AuthorizationHeaderMalformed, "eu-west-1")
		default:
			serveVersion("v1")(w, r)
		}
	})
	if _, err := read(t, object); err == nil || !strings.Contains(err.Error(), `in the region "eu-west-1"`) {
		t.Errorf("with another region set: %v", err)
	}
	bucket := object.Store.(*Bucket)
	withoutRegion, err := minio.NewCore(bucket.client.EndpointURL().Host, &minio.Options{Creds: bucket.credentials, MaxRetries: 1})
	check(t, err)
	bucket.client = withoutRegion // as it is for AWS
	_, err = read(t, object)
	check(t, err)
}

func TestAnUntrustedCertificateIsNotRetried(t *testing.T) {
	server := httptest.NewUnstartedServer(nil)
	server.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, 0)
	server.StartTLS()
	defer server.Close()
	config := keys
	config.Endpoint, config.Region = server.URL, "test"
	bucket, err := NewBucket("bucket", config)
	check(t, err)
	if _, err := bucket.Fetch(t.Context(), "key"); fault.KindOf(err) != fault.Invalid || !strings.Contains(err.Error(), "certificate") {
		t.Errorf("got %v", err)
	}
}
