package rpc

import (
	"context"
	"errors"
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
	fault.Cancelled:   codes.Canceled,
	fault.TimedOut:    codes.DeadlineExceeded,
	fault.Unavailable: codes.Unavailable,
	fault.Missing:     codes.NotFound,
	fault.Exists:      codes.AlreadyExists,
}

// maxMessage keeps a status, whose bytes may triple when escaped, within the
// 8 KiB of headers that gRPC's Java and C++ clients accept. Past that they
// report a broken connection in its place.
const maxMessage = 2000

// Status gives an error its gRPC code, and the id of its query if it has one.
func Status(err error, id string) error {
	if err == nil {
		return nil
	}
	code, message := codeOfKind[fault.KindOf(err)], err.Error()
	if _, classified := errors.AsType[*fault.Error](err); !classified {
		if given, ok := status.FromError(err); ok {
			code, message = given.Code(), given.Message()
		} else if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
			code = status.FromContextError(err).Code()
		}
	}
	if id != "" {
		message += " (query " + id + ")"
	}
	return status.Error(code, shorten(message))
}

// shorten keeps both ends of a message: what failed, and why.
func shorten(message string) string {
	if len(message) > maxMessage {
		message = message[:maxMessage/2] + " ... " + message[len(message)-maxMessage/2:]
	}
	return strings.ToValidUTF8(message, "?")
}
