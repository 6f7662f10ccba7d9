package store

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"
)

// listingCheck looks at the pages of listings on their way to the client. That
// takes any XML for an empty last page, so a proxy's error page with the status
// 200 would cut a table short.
type listingCheck struct{ http.RoundTripper }

// headBytes hold a reply's first elements.
const headBytes = 4096

var errNoListing = errors.New("the reply is not a listing")

func (c listingCheck) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := c.RoundTripper.RoundTrip(request)
	if err != nil || response.StatusCode != http.StatusOK || !request.URL.Query().Has("list-type") {
		return response, err
	}
	body := bufio.NewReaderSize(response.Body, headBytes)
	if head, _ := body.Peek(headBytes); !bytes.Contains(head, []byte("<List")) { // a short one is all head
		response.Body.Close()
		return nil, errNoListing
	}
	response.Body = struct {
		io.Reader
		io.Closer
	}{body, response.Body}
	return response, nil
}
