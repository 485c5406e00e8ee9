// Package team is the store that several machines share: an S3 bucket or a folder.
//
// No failure of it fails a command. A read is then a miss and a write is
// skipped, after a bounded wait, and the user is told once.
package team

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/store"
)

// The variables that configure the store.
const (
	Variable      = "REA_TEAM_STORE"
	WriteVariable = "REA_TEAM_STORE_WRITE"
)

// backend holds objects under names with slashes. The text of its errors may be shown, so it holds no secret.
type backend interface {
	// open returns errAbsent for a missing object. The size is -1 if it is not known.
	open(ctx context.Context, name string) (content io.ReadCloser, size int64, err error)
	stat(ctx context.Context, name string) error
	put(ctx context.Context, name string, content io.ReadSeeker, size int64) error
}

var errAbsent = errors.New("there is no such object")

// Store is a team store. It is safe for concurrent use.
type Store struct {
	address  string
	backend  backend
	writable bool
	pace     pace

	warn     func(string)
	warnOnce sync.Once

	mu        sync.Mutex
	late      time.Duration // of the latest run of slow transfers
	restUntil time.Time
}

var _ store.Team = (*Store)(nil)

// Open returns the store that the environment names, or nil if it names none. It touches no file and no network.
// The AWS settings are always the process's own. warn, which may be nil, is called at most once.
func Open(getenv func(string) string, warn func(message string)) (*Store, error) {
	address := strings.TrimSpace(getenv(Variable))
	if address == "" {
		return nil, nil
	}
	s := &Store{address: address, pace: usualPace, warn: warn}
	var err error
	if s.writable, err = strconv.ParseBool(cmp.Or(getenv(WriteVariable), "0")); err != nil {
		return nil, fault.New(fault.ConfigurationInvalid, "%s takes 1 or 0.", WriteVariable).Remedy("Correct or unset it.")
	}
	switch scheme, rest, _ := strings.Cut(address, "://"); strings.ToLower(scheme) {
	case "s3":
		s.backend, err = newBucket(rest)
	case "file":
		s.backend, err = newFolder(rest)
	default:
		err = errors.New("starts with neither s3:// nor file://")
	}
	if err != nil { // which does not quote the address, since somebody may have put a password in it
		return nil, fault.New(fault.ConfigurationInvalid, "%s %v.", Variable, err).
			Remedy("Set it to s3://BUCKET/PREFIX or file:///FOLDER, or unset it. A service's address goes in AWS_ENDPOINT_URL.")
	}
	return s, nil
}

// Address returns the store's URL.
func (s *Store) Address() string { return s.address }

// Writable reports whether the user has allowed uploads.
func (s *Store) Writable() bool { return s.writable }

// Download copies an object of at most limit bytes to w. If it reports false, discard whatever was written.
func (s *Store) Download(ctx context.Context, name string, w io.Writer, limit int64) bool {
	return s.report(ctx, "read", s.download(ctx, name, w, limit))
}

func (s *Store) download(ctx context.Context, name string, w io.Writer, limit int64) error {
	out := &gate{w: w}
	defer out.shut()
	return s.transfer(ctx, s.pace.readPatience, func(ctx context.Context, moved func(int)) error {
		content, size, err := s.backend.open(ctx, name)
		if err != nil {
			return err
		}
		defer content.Close()
		if size <= limit {
			size, err = io.Copy(out, metered{io.LimitReader(content, limit+1), moved})
		}
		if size > limit {
			return fmt.Errorf("an item is larger than the limit of %d MB", limit>>20)
		}
		return plain(err)
	})
}

// Upload replaces an object whole or not at all, if the store may be written.
func (s *Store) Upload(ctx context.Context, name string, content *io.SectionReader) bool {
	return s.writable && s.report(ctx, "write to", s.transfer(ctx, s.pace.writePatience, func(ctx context.Context, moved func(int)) error {
		return s.backend.put(ctx, name, meteredFile{metered{content, moved}, content}, content.Size())
	}))
}

// Has reports whether there is an object, without checking it.
func (s *Store) Has(ctx context.Context, name string) bool {
	return s.report(ctx, "read", s.transfer(ctx, s.pace.readPatience, func(ctx context.Context, _ func(int)) error {
		return s.backend.stat(ctx, name)
	}))
}

// Check returns why the store cannot be read, or nil. It writes nothing.
func (s *Store) Check(ctx context.Context) error {
	if err := s.download(ctx, store.TeamFolder()+"/check", io.Discard, 1<<20); !errors.Is(err, errAbsent) {
		return err
	}
	return nil
}

// Damaged tells the user that an object did not verify.
func (s *Store) Damaged(name string) {
	s.say("the team store %s holds a damaged item, %s, so this machine does that work itself", s.address, name)
}

// report tells the user of a failure, and reports whether there was none.
func (s *Store) report(ctx context.Context, verb string, err error) bool {
	if err != nil && !errors.Is(err, errAbsent) && ctx.Err() == nil {
		s.say("cannot %s the team store %s (%v); going on without it", verb, s.address, err)
	}
	return err == nil
}

func (s *Store) say(format string, args ...any) {
	s.warnOnce.Do(func() {
		if s.warn != nil {
			s.warn(fmt.Sprintf(format, args...))
		}
	})
}
