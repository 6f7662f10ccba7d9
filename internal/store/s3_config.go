package store

import (
	"cmp"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"flightd/internal/fault"
)

// S3Config is catalog.S3Config, which explains the fields and converts to it.
type S3Config struct {
	Endpoint, Region                           string
	PathStyle                                  *bool
	AccessKeyID, SecretAccessKey, SessionToken string
	Anonymous                                  bool
}

// instanceRoleTimeout bounds the wait for a metadata service that may not exist.
const instanceRoleTimeout = 3 * time.Second

// NewBucket returns the store of a bucket. It sends no request yet.
func NewBucket(name string, config S3Config) (*Bucket, error) {
	endpoint, region, err := config.service()
	if err != nil {
		return nil, err
	}
	if (config.AccessKeyID == "") != (config.SecretAccessKey == "") {
		return nil, fault.Invalidf("S3 needs both access_key_id and secret_access_key, or neither")
	}
	secure := endpoint.Scheme == "https"
	transport, err := minio.DefaultTransport(secure)
	if err != nil {
		return nil, fault.Invalidf("S3 endpoint %s: %w", endpoint, err)
	}
	transport.MaxIdleConnsPerHost = maxRequests
	b := &Bucket{
		name: name, transport: transport, anonymous: config.Anonymous,
		credentials: credentials.NewChainCredentials(config.providers()),
		slots:       make(chan struct{}, maxRequests),
	}
	if config.Anonymous {
		b.credentials = credentials.NewStatic("", "", "", credentials.SignatureAnonymous)
	}
	b.client, err = minio.NewCore(endpoint.Host, &minio.Options{
		Creds: b.credentials, Secure: secure, Region: region, BucketLookup: config.lookup(), Transport: listingCheck{transport},
		MaxRetries: 1, // ours also cover a body that is cut short
	})
	if err != nil {
		return nil, fault.Invalidf("S3 endpoint %s: %w", endpoint, err)
	}
	return b, nil
}

// service returns no region for AWS unless one is set: the client then asks for the bucket's.
func (c S3Config) service() (endpoint *url.URL, region string, err error) {
	region = cmp.Or(c.Region, os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"))
	text := cmp.Or(c.Endpoint, os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"))
	if text == "" {
		return &url.URL{Scheme: "https", Host: "s3.amazonaws.com"}, region, nil
	}
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	endpoint, err = url.Parse(text)
	if err != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" || strings.Trim(endpoint.Path, "/") != "" {
		return nil, "", fault.Invalidf("the S3 endpoint %q is not of the form http(s)://HOST[:PORT]", text)
	}
	if !strings.HasSuffix(endpoint.Hostname(), ".amazonaws.com") {
		region = cmp.Or(region, "us-east-1")
	}
	return endpoint, region, nil
}

func (c S3Config) lookup() minio.BucketLookupType {
	switch {
	case c.PathStyle == nil:
		return minio.BucketLookupAuto
	case *c.PathStyle:
		return minio.BucketLookupPath
	}
	return minio.BucketLookupDNS
}

// providers lists where credentials may come from. The first that has any wins.
func (c S3Config) providers() []credentials.Provider {
	if c.AccessKeyID != "" {
		return []credentials.Provider{&credentials.Static{Value: credentials.Value{
			AccessKeyID: c.AccessKeyID, SecretAccessKey: c.SecretAccessKey, SessionToken: c.SessionToken,
			SignerType: credentials.SignatureV4,
		}}}
	}
	providers := []credentials.Provider{&credentials.EnvAWS{}, &credentials.FileAWSCredentials{}}
	hasRole := cmp.Or(os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE"), os.Getenv("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"),
		os.Getenv("AWS_CONTAINER_CREDENTIALS_FULL_URI")) != ""
	if hasRole || !strings.EqualFold(os.Getenv("AWS_EC2_METADATA_DISABLED"), "true") {
		providers = append(providers, &credentials.IAM{Client: &http.Client{Timeout: instanceRoleTimeout}})
	}
	return providers
}
