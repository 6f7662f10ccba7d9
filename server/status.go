package server

import (
	"context"
	"errors"
	"log/slog"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"flightd/internal/fault"
)

var codeOfKind = map[fault.Kind]codes.Code{
	fault.Internal:    codes.Internal,
	fault.Invalid:     codes.InvalidArgument,
	fault.Unsupported: codes.Unimplemented,
	fault.Corrupt:     codes.DataLoss,
	fault.Exhausted:   codes.ResourceExhausted,
	fault.Denied:      codes.PermissionDenied,
	fault.Stale:       codes.Aborted,
}

// maxMessage keeps a status, whose bytes may triple when escaped, within the
// 8 KiB of headers that gRPC's Java and C++ clients accept. Past that they
// report a broken connection in its place.
const maxMessage = 2000

// toStatus gives an error its gRPC code, and logs it if it is our own mistake.
func toStatus(ctx context.Context, log *slog.Logger, method string, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return status.FromContextError(ctx.Err()).Err()
	}
	known, classified := errors.AsType[*fault.Error](err)
	if given, ok := status.FromError(err); ok && !classified {
		return status.Error(given.Code(), shorten(given.Message()))
	}
	kind := fault.KindOf(err)
	if kind == fault.Internal {
		details := []any{"method", method, "error", err}
		if classified && known.Stack != nil {
			details = append(details, "stack", string(known.Stack))
		}
		log.Error("call failed", details...)
	}
	return status.Error(codeOfKind[kind], shorten(err.Error()))
}

// shorten keeps both ends of a message: what failed, and why.
func shorten(message string) string {
	if len(message) > maxMessage {
		message = message[:maxMessage/2] + " ... " + message[len(message)-maxMessage/2:]
	}
	return strings.ToValidUTF8(message, "?")
}
