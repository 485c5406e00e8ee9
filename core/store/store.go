package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/internal/plumbing/owned"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
)

// Kind is a class of things in the store, and the name of their folder.
type Kind string

// Answers and Programs hold items, and share the size limit. Engines holds a few small items. The provider fills the other two.
const (
	Answers  Kind = "answers"
	Programs Kind = "programs"
	Engines  Kind = "engines"
	Workers  Kind = "workers"
	Tools    Kind = "tools"

	locks   Kind = "locks"
	staging Kind = "staging"
)

// DefaultLimit is the size of the store unless REA_CACHE_MAX_MB sets another.
const DefaultLimit = 4 << 30

// layout names the one folder that we use, so REA_CACHE_DIR may hold anything else.
const layout = "store-1"

// Store is a cache folder. It is safe for concurrent use, by goroutines and by processes.
type Store struct {
	dir   string
	limit int64
	now   func() time.Time
	team  Team // may be nil

	warn     func(string)
	warnOnce sync.Once
}

// Open returns the store that the environment names, and touches no file.
// warn, which may be nil, is called at most once, when something cannot be kept.
func Open(getenv func(string) string, warn func(message string)) (*Store, error) {
	s := &Store{dir: userfile.Absolute(userfile.ExpandHome(getenv("REA_CACHE_DIR"))), limit: DefaultLimit, now: time.Now, warn: warn}
	if text := getenv("REA_CACHE_MAX_MB"); text != "" {
		megabytes, err := strconv.ParseUint(text, 10, 32)
		if err != nil || megabytes == 0 {
			return nil, fault.New(fault.ConfigurationInvalid, "REA_CACHE_MAX_MB is %q, which is not a positive whole number.", text).
				Remedy("Give the store's size in megabytes, or unset the variable.")
		}
		s.limit = int64(megabytes) << 20
	}
	if s.dir == "" {
		if base, err := os.UserCacheDir(); err == nil {
			s.dir = filepath.Join(userfile.Clean(base), "rea")
		} else if base = userfile.ExpandHome(getenv("XDG_CACHE_HOME")); filepath.IsAbs(base) {
			s.dir = filepath.Join(userfile.Clean(base), "rea")
		}
	}
	return s, nil
}

// Dir returns the cache folder, or "" if this user has none.
func (s *Store) Dir() string { return s.dir }

func (s *Store) root() string { return filepath.Join(s.dir, layout) }

// trusted is false for a folder that someone else can write, since it holds code that we run.
func (s *Store) trusted() bool { return s.dir != "" && owned.Folder(s.root()) }

// Existing returns the folder for a kind, which need not exist, or "" if nothing may be read from the store.
func (s *Store) Existing(kind Kind) string {
	if !s.trusted() {
		return ""
	}
	return filepath.Join(s.root(), string(kind))
}

// Writable creates the folder for a kind and returns it. If it cannot, it warns and returns "".
func (s *Store) Writable(kind Kind) string {
	folder, err := s.create(kind)
	if err != nil {
		s.Failed(err)
		return ""
	}
	return folder
}

func (s *Store) create(kind Kind) (string, error) {
	if s.dir == "" {
		return "", errors.New("there is no home folder")
	}
	if err := os.MkdirAll(s.root(), 0o700); err != nil {
		return "", err
	}
	if !s.trusted() {
		return "", errors.New("another user can write to it")
	}
	folder := filepath.Join(s.root(), string(kind))
	return folder, os.MkdirAll(folder, 0o700)
}

// Failed tells the user, the first time only, that something could not be kept.
func (s *Store) Failed(err error) {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	s.warnOnce.Do(func() {
		if s.warn != nil {
			s.warn(fmt.Sprintf("cannot write to the cache folder %q (%v), so later commands will be slow; set REA_CACHE_DIR, or use --ephemeral", s.dir, err))
		}
	})
}

// TryLock reports false while another holder has the key. A lock ends with its process.
// A store that cannot be written has nothing to guard, and grants every lock.
func (s *Store) TryLock(key string) (unlock func(), ok bool) {
	folder := s.Writable(locks)
	if folder == "" {
		return func() {}, true
	}
	path := filepath.Join(folder, Name(key))
	file, err := owned.Hold(path)
	if errors.Is(err, owned.ErrHeld) {
		return nil, false
	} else if err != nil {
		s.Failed(err)
		return func() {}, true
	}
	if !owned.StillAt(file, path) {
		file.Close()
		return nil, false
	}
	return sync.OnceFunc(func() { owned.Release(file, path) }), true
}

// Name returns the file name for a key.
func Name(key string) string { return canon.SHA256(key) }
