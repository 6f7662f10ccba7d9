package console

import (
	"fmt"
	"net/http"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// problem is an error, with its place in a statement if it has one.
type problem struct {
	Message string `json:"message"`
	Line    int    `json:"line,omitempty"`
	Column  int    `json:"column,omitempty"`
}

// problemOf takes a place only from the start of a message: one further in lies within a view.
func problemOf(err error) problem {
	p := problem{Message: status.Convert(err).Message()}
	_, _ = fmt.Sscanf(p.Message, "line %d, column %d:", &p.Line, &p.Column)
	return p
}

var httpStatuses = map[codes.Code]int{
	codes.Unauthenticated:  http.StatusUnauthorized,
	codes.PermissionDenied: http.StatusForbidden,
	codes.Internal:         http.StatusInternalServerError,
	codes.Unavailable:      http.StatusServiceUnavailable,
}

func statusOf(err error) int {
	if known, ok := httpStatuses[status.Code(err)]; ok {
		return known
	}
	return http.StatusUnprocessableEntity
}
