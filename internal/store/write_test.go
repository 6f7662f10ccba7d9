package store

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"flightd/internal/fault"
	"flightd/internal/memory"
)

func TestOnePutIfAbsentWins(t *testing.T) {
	disk, err := NewDisk(filepath.Join(t.TempDir(), "new", "lake"))
	check(t, err)
	at := Location{disk, "a/b/commit"}
	var winners atomic.Int64
	var racing sync.WaitGroup
	for i := range 16 {
		racing.Go(func() {
			own := bytes.Repeat([]byte{byte(i)}, 10_000)
			err := at.PutIfAbsent(t.Context(), own)
			stored, fetchErr := at.Fetch(t.Context())
			if err == nil {
				winners.Add(1)
			}
			if err != nil && !errors.Is(err, fs.ErrExist) || fetchErr != nil || len(stored) != len(own) || bytes.Equal(stored, own) != (err == nil) {
				t.Errorf("the put gave %v, and the file had %d bytes: %v", err, len(stored), fetchErr)
			}
		})
	}
	racing.Wait()
	check(t, at.Delete(t.Context()))
	check(t, at.Delete(t.Context()))
	if left, err := disk.List(t.Context(), "", ""); winners.Load() != 1 || len(left) != 0 || err != nil {
		t.Errorf("%d won, and %v is left: %v", winners.Load(), left, err)
	}
}

func TestWritersShareAFolderThatEachRemovesWhenItIsEmpty(t *testing.T) {
	root := t.TempDir()
	var racing sync.WaitGroup
	for i := range 4 {
		racing.Go(func() {
			disk, err := NewDisk(root)
			for round := 0; round < 1000 && err == nil; round++ {
				var upload Upload
				if upload, err = disk.Create(t.Context(), fmt.Sprint("a/b/", i), nil); err == nil {
					upload.Abort()
				}
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	racing.Wait()
}

// Callers take fs.ErrExist to mean that another writer has won the name.
func TestAFileInPlaceOfAFolderIsNotATakenName(t *testing.T) {
	root := t.TempDir()
	write(t, filepath.Join(root, "log"), "")
	disk, err := NewDisk(root)
	check(t, err)
	for _, name := range []string{"log/commit", "log/deeper/commit"} {
		err := disk.PutIfAbsent(t.Context(), name, nil)
		if err == nil || errors.Is(err, fs.ErrExist) || !strings.Contains(err.Error(), "a file is in the way") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestWritesStayInsideTheFolder(t *testing.T) {
	root, outside := t.TempDir(), t.TempDir()
	write(t, filepath.Join(outside, "kept"), "kept")
	check(t, os.Symlink(outside, filepath.Join(root, "link")))
	disk, err := NewDisk(root)
	check(t, err)
	for _, folder := range []string{"link", "../" + filepath.Base(outside)} {
		_, createErr := disk.Create(t.Context(), folder+"/new", nil)
		for i, err := range []error{createErr, disk.Put(t.Context(), folder+"/kept", nil), disk.Delete(t.Context(), folder+"/kept")} {
			if err == nil {
				t.Errorf("call %d went through %s", i, folder)
			}
		}
	}
	entries, _ := os.ReadDir(outside)
	if kept, _ := os.ReadFile(filepath.Join(outside, "kept")); len(entries) != 1 || string(kept) != "kept" {
		t.Errorf("outside there are %v, and %q", entries, kept)
	}
}

// objects is as much of S3 as writing needs. Its replies can be tampered with.
type objects struct {
	mu    sync.Mutex
	byKey map[string][]byte
	parts [][]byte
	// tamper may answer a request itself, before or after it has served it.
	tamper func(w http.ResponseWriter, r *http.Request, serve func(http.ResponseWriter))
}

func serveObjects(t *testing.T, tamper func(http.ResponseWriter, *http.Request, func(http.ResponseWriter))) (*objects, Location) {
	o := &objects{byKey: map[string][]byte{}, tamper: tamper}
	return o, serveBucket(t, keys, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		o.mu.Lock()
		defer o.mu.Unlock()
		o.tamper(w, r, func(w http.ResponseWriter) { o.serve(w, r, body) })
	}).Location()
}

func refuse(w http.ResponseWriter, status int, code string) {
	w.WriteHeader(status)
	fmt.Fprintf(w, "<Error><Code>%s</Code></Error>", code)
}

func (o *objects) serve(w http.ResponseWriter, r *http.Request, body []byte) {
	key, query := strings.TrimPrefix(r.URL.Path, "/bucket/"), r.URL.Query()
	stored, exists := o.byKey[key]
	w.Header().Set("ETag", `"tag"`)
	switch {
	case query.Has("list-type"):
		fmt.Fprintf(w, "<ListBucketResult><Contents><Key>key</Key><Size>%d</Size></Contents></ListBucketResult>", len(o.byKey["key"]))
	case query.Has("uploads"):
		fmt.Fprint(w, "<InitiateMultipartUploadResult><UploadId>id</UploadId></InitiateMultipartUploadResult>")
	case query.Has("partNumber"):
		o.parts = append(o.parts, body)
	case query.Has("uploadId") && o.parts == nil:
		refuse(w, http.StatusNotFound, "NoSuchUpload")
	case query.Has("uploadId") && r.Method == http.MethodPost:
		o.byKey[key], o.parts = bytes.Join(o.parts, nil), nil
		fmt.Fprint(w, "<CompleteMultipartUploadResult><Bucket>bucket</Bucket></CompleteMultipartUploadResult>")
	case r.Method == http.MethodDelete:
		delete(o.byKey, key)
		o.parts = nil
		w.WriteHeader(http.StatusNoContent)
	case r.Method == http.MethodPut && exists && r.Header.Get("If-None-Match") == "*":
		refuse(w, http.StatusPreconditionFailed, "PreconditionFailed")
	case r.Method == http.MethodPut:
		o.byKey[key] = body
	case !exists:
		refuse(w, http.StatusNotFound, "NoSuchKey")
	default:
		http.ServeContent(w, r, "", longAgo, bytes.NewReader(stored))
	}
}

// once tampers with the first request that matches.
func once(method, target string, tamper func(w http.ResponseWriter, serve func(http.ResponseWriter))) func(http.ResponseWriter, *http.Request, func(http.ResponseWriter)) {
	isDone := false
	return func(w http.ResponseWriter, r *http.Request, serve func(http.ResponseWriter)) {
		if !isDone && r.Method == method && strings.Contains(r.URL.String(), target) {
			isDone = true
			tamper(w, serve)
		} else {
			serve(w)
		}
	}
}

func losingTheReply(w http.ResponseWriter, serve func(http.ResponseWriter)) {
	serve(httptest.NewRecorder())
	refuse(w, http.StatusInternalServerError, "InternalError")
}

func answering(status int, code string) func(http.ResponseWriter, func(http.ResponseWriter)) {
	return func(w http.ResponseWriter, _ func(http.ResponseWriter)) { refuse(w, status, code) }
}

func TestAConditionalPutIsRetriedAndKnowsItsOwn(t *testing.T) {
	for name, tamper := range map[string]func(http.ResponseWriter, func(http.ResponseWriter)){
		"a lost reply": losingTheReply, "a conflict": answering(http.StatusConflict, "ConditionalRequestConflict"),
		"throttling": answering(http.StatusServiceUnavailable, "SlowDown"), "an old token": answering(http.StatusBadRequest, "ExpiredToken"),
	} {
		o, at := serveObjects(t, once(http.MethodPut, "/key", tamper))
		first, second := at.PutIfAbsent(t.Context(), []byte("first")), at.PutIfAbsent(t.Context(), []byte("second"))
		if first != nil || !errors.Is(second, fs.ErrExist) || len(o.byKey) != 1 || string(o.byKey["key"]) != "first" {
			t.Errorf("after %s: %v, %v, %q", name, first, second, o.byKey)
		}
	}
}

func TestAPutWhoseOutcomeIsUnknownSaysSo(t *testing.T) {
	tries := 0
	_, at := serveObjects(t, func(w http.ResponseWriter, r *http.Request, serve func(http.ResponseWriter)) {
		if !strings.HasSuffix(r.URL.Path, "/key") {
			serve(w)
		} else if tries++; tries == 1 {
			losingTheReply(w, serve)
		} else {
			refuse(w, http.StatusForbidden, "AccessDenied")
		}
	})
	for _, isUnknown := range []bool{true, false} {
		if err := at.PutIfAbsent(t.Context(), []byte("x")); fault.KindOf(err) != fault.Denied || errors.Is(err, ErrUnconfirmed) != isUnknown {
			t.Errorf("got %v", err)
		}
	}
}

func TestAServiceThatIgnoresConditionsIsNotCommittedTo(t *testing.T) {
	o, at := serveObjects(t, func(w http.ResponseWriter, r *http.Request, serve func(http.ResponseWriter)) {
		r.Header.Del("If-None-Match")
		serve(w)
	})
	if err := at.PutIfAbsent(t.Context(), []byte("x")); fault.KindOf(err) != fault.Unsupported || len(o.byKey) != 0 {
		t.Errorf("got %v, and %q", err, o.byKey)
	}
}

func TestALargeFileGoesInParts(t *testing.T) {
	data := bytes.Repeat([]byte("0123456789abc"), partBytes/13+1000)
	for name, c := range map[string]struct {
		tamper func(http.ResponseWriter, *http.Request, func(http.ResponseWriter))
		want   []byte
	}{
		"a throttled part":    {once(http.MethodPut, "partNumber=2", answering(http.StatusServiceUnavailable, "SlowDown")), data},
		"an error in a 200":   {once(http.MethodPost, "uploadId", answering(http.StatusOK, "InternalError")), data},
		"a lost completion":   {once(http.MethodPost, "uploadId", losingTheReply), data},
		"a part that is lost": {once(http.MethodPut, "partNumber=2", answering(http.StatusForbidden, "AccessDenied")), nil},
	} {
		o, at := serveObjects(t, c.tamper)
		account := memory.NewPool(1 << 30).NewAccount()
		upload, err := at.Store.Create(t.Context(), at.Path, account)
		check(t, err)
		_, err = io.CopyBuffer(upload, io.LimitReader(bytes.NewReader(data), 1<<30), make([]byte, 999_999))
		check(t, err)
		err = upload.Finish()
		if upload.Abort(); (err == nil) != (c.want != nil) || !bytes.Equal(o.byKey["key"], c.want) || o.parts != nil || account.Used() != 0 {
			t.Errorf("with %s: %v, %d bytes stored, %d parts and %d bytes of memory left", name, err, len(o.byKey["key"]), len(o.parts), account.Used())
		}
	}
}
