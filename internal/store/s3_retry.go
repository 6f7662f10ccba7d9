package store

import (
	"context"
	"crypto/tls"
	"errors"
	"math/rand/v2"
	"net/http"
	"slices"
	"time"

	"github.com/minio/minio-go/v7"

	"flightd/internal/fault"
)

const (
	// maxRequests is how many requests to one bucket run at once.
	maxRequests = 64
	// maxAttempts in a row may fail without progress. The pauses between them
	// double from firstBackoff, and add up to about three seconds.
	maxAttempts  = 8
	firstBackoff = 25 * time.Millisecond
	// stallTimeout ends an attempt in which nothing arrives for so long.
	stallTimeout = 30 * time.Second
)

// attempt is one try of a request. It calls progress as bytes arrive or leave.
type attempt func(ctx context.Context, progress func()) error

// request retries an attempt that does not ask again for what has arrived.
func (b *Bucket) request(ctx context.Context, path string, try attempt) error {
	return b.retry(ctx, path, true, try)
}

// retry runs try until it succeeds, fails for good, or has failed too often.
func (b *Bucket) retry(ctx context.Context, path string, resumes bool, try attempt) error {
	if err := b.checkCredentials(path); err != nil {
		return err
	}
	for failures, isRenewed := 0, false; ; {
		progressed, err := b.tryOnce(ctx, try)
		if progressed && resumes {
			failures = 0
		}
		switch failures++; {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case !isRenewed && b.renew(minio.ToErrorResponse(err)):
			isRenewed = true
		case !isTransient(err):
			return b.explain(path, err)
		case failures >= maxAttempts:
			return fault.Errorf(fault.Stale, "%s: the S3 service failed %d times, last with: %w", b.URI(path), failures, err)
		}
		pause := firstBackoff << (failures - 1)
		select {
		case <-time.After(pause/2 + rand.N(pause)):
		case <-ctx.Done():
		}
	}
}

func (b *Bucket) tryOnce(ctx context.Context, try attempt) (progressed bool, err error) {
	select {
	case b.slots <- struct{}{}:
		defer func() { <-b.slots }()
	case <-ctx.Done():
		return false, ctx.Err()
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stall := time.AfterFunc(stallTimeout, cancel)
	defer stall.Stop()
	err = try(ctx, func() {
		progressed = true
		stall.Reset(stallTimeout)
	})
	return progressed, err
}

// renew reports whether a refused request may pass once it is signed anew.
func (b *Bucket) renew(reply minio.ErrorResponse) bool {
	switch reply.Code {
	case "ExpiredToken", "ExpiredTokenException", "TokenRefreshRequired":
		b.credentials.Expire() // a file or a role may have newer ones
		return true
	case minio.AuthorizationHeaderMalformed, minio.InvalidRegion, minio.AccessDenied:
		// Without the right to ask for the region the client guesses, and learns it from such a reply.
		return reply.Region != ""
	}
	return false
}

// checkCredentials keeps a failed lookup from passing as anonymous access.
func (b *Bucket) checkCredentials(path string) error {
	if b.anonymous {
		return nil
	}
	if found, err := b.credentials.GetWithContext(b.client.CredContext()); err != nil || found.AccessKeyID == "" {
		return fault.Errorf(fault.Denied, "%s: no S3 credentials were found; set access_key_id and secret_access_key, "+
			"AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or anonymous for a public bucket", b.URI(path))
	}
	return nil
}

// isTransient is true of throttling, server errors and broken connections.
func isTransient(err error) bool {
	if _, isOurs := errors.AsType[*fault.Error](err); isOurs {
		return false
	}
	if _, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err); isUntrusted {
		return false
	}
	reply, isReply := errors.AsType[minio.ErrorResponse](err)
	return !isReply || slices.Contains(transientCodes, reply.Code) || slices.Contains(transientStatuses, reply.StatusCode) ||
		reply.StatusCode > http.StatusNotImplemented
}

var (
	transientStatuses = []int{http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError}
	// These come with another status, such as the 200 that starts the reply to a completed upload.
	transientCodes = []string{
		"InternalError", "ServiceUnavailable", "RequestTimeout", "ConditionalRequestConflict", "OperationAborted", "BadDigest",
		"SlowDown", "SlowDownRead", "SlowDownWrite", "Throttling", "ThrottlingException", "RequestLimitExceeded", "RequestThrottled",
	}
	wrongRegionCodes = []string{"PermanentRedirect", minio.AuthorizationHeaderMalformed, minio.InvalidRegion}
)

func (b *Bucket) explain(path string, err error) error {
	reply, isReply := errors.AsType[minio.ErrorResponse](err)
	_, isOurs := errors.AsType[*fault.Error](err)
	switch {
	case isOurs:
		return err
	case !isReply:
		return fault.Invalidf("%s: %w", b.URI(path), err)
	case reply.StatusCode == http.StatusPreconditionFailed:
		return errExists(b.URI(path))
	case reply.Code == minio.NoSuchBucket:
		return fault.Invalidf("%s: the bucket %q does not exist", b.URI(path), b.name)
	case reply.StatusCode == http.StatusNotFound:
		return errMissing(b.URI(path))
	case reply.Region != "" && slices.Contains(wrongRegionCodes, reply.Code):
		return fault.Invalidf("%s: the bucket is in the region %q; set region or AWS_REGION to that", b.URI(path), reply.Region)
	case reply.Code == "InvalidObjectState":
		return fault.Invalidf("%s is archived, and must be restored before it can be read", b.URI(path))
	case reply.StatusCode == http.StatusForbidden || reply.StatusCode == http.StatusUnauthorized:
		return fault.Errorf(fault.Denied, "%s: S3 refused the credentials: %s: %w", b.URI(path), reply.Code, err)
	}
	return fault.Invalidf("%s: S3 answered %s: %w", b.URI(path), reply.Code, err)
}
