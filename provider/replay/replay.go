package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/rea-conform/rea/core/annotations"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/lookup"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// ID is the name under which the provider is asked for.
const ID = "replay"

// The variables that supply Options which are left empty.
const (
	FaultsVariable = "REA_REPLAY_FAULTS"
	LogVariable    = "REA_REPLAY_LOG"
)

// Options say what to play, and how.
type Options struct {
	// Transcripts are files or folders. None means the built-in recordings.
	Transcripts []string
	// Faults are the failures to inject, as docs/transcripts.md describes them.
	Faults string
	// Log names a file that gets a line for each event in the provider.
	Log string
	// OnMiss, if set, is asked what the recordings do not decide. It must have their profile.
	OnMiss session.Provider
	// Record is the transcript that gains the answers of OnMiss. It is played too, and takes the place of the built-in recordings.
	Record string
}

type provider struct {
	transcripts []string
	live        session.Provider // nil without OnMiss; it records into the last of the transcripts
	faults      func() (*faults, error)
	headers     func() ([]*transcript.Header, error)
	log         callLog

	mu     sync.Mutex
	loaded map[string][]*transcript.Recording // by the target's digest
}

// New returns the replay provider. It reads nothing until it is used.
func New(options Options) session.Provider {
	rules := cmp.Or(options.Faults, os.Getenv(FaultsVariable))
	p := &provider{
		transcripts: options.Transcripts,
		faults:      sync.OnceValues(func() (*faults, error) { return parseFaults(rules) }),
		log:         callLog(cmp.Or(options.Log, userfile.ExpandHome(os.Getenv(LogVariable)))),
		loaded:      map[string][]*transcript.Recording{},
	}
	if p.headers = sync.OnceValues(p.readHeaders); options.OnMiss != nil {
		p.live = Record(options.OnMiss, options.Record)
		p.transcripts = append(slices.DeleteFunc(slices.Clone(p.transcripts), func(path string) bool { return filepath.Clean(path) == filepath.Clean(options.Record) }), options.Record)
	}
	return p
}

// read passes the paths to use, unless the only one is a recording that is yet to be made.
func (p *provider) read(use func(paths []string) error) error {
	paths := p.transcripts
	if p.live != nil {
		if _, err := os.Stat(paths[len(paths)-1]); errors.Is(err, fs.ErrNotExist) {
			if paths = paths[:len(paths)-1]; len(paths) == 0 {
				return nil
			}
		}
	}
	return use(paths)
}

func (p *provider) source() string {
	if len(p.transcripts) == 0 {
		return "the built-in recordings"
	}
	return strings.Join(p.transcripts, ", ")
}

// readHeaders lists what is recorded, without reading the answers where it can.
func (p *provider) readHeaders() ([]*transcript.Header, error) {
	var headers transcript.Archive
	err := p.read(func(paths []string) error {
		return new(transcript.Archive).Read(context.Background(), paths, func(h *transcript.Header) bool {
			headers.Part(h)
			return false
		})
	})
	var all []*transcript.Header
	for _, part := range headers.Parts() {
		all = append(all, &part.Header)
	}
	return slices.CompactFunc(all, func(a, b *transcript.Header) bool {
		return a.Target == b.Target && a.Profile.Digest == b.Profile.Digest
	}), err
}

func (p *provider) Describe() session.Description {
	description := session.Description{Provider: profile.Provider{ID: ID, Name: "Replay", Version: fmt.Sprint(transcript.Version)}, Installed: true}
	check := session.Check{Name: ID, OK: true, Classification: "healthy"}
	recordings, err := p.headers()
	if err != nil {
		e := fault.From(err)
		check = session.Check{Name: ID, Classification: "config_drift", Code: "not_configured", Detail: e.Message, Remediation: e.Remediation.Action}
	} else {
		check.Detail = fmt.Sprintf("%s (recorded targets: %d)", p.source(), len(recordings))
	}
	if len(recordings) > 0 {
		description.Traits = recordings[0].Traits
		description.Traits.Operations = map[string]ops.Capability{}
		for _, recording := range slices.Backward(recordings) { // one that was made later may know more operations
			maps.Copy(description.Traits.Operations, recording.Traits.Operations)
		}
	}
	description.Checks = []session.Check{check}
	return description
}

func (p *provider) Resolve(t target.Target) (target.Target, error) {
	sameBytes, err := p.load(t.SHA256)
	if err != nil {
		return t, err
	}
	recording, err := p.fitting(t, sameBytes)
	if err != nil {
		return t, err
	}
	t.Identity, t.Facts = recording.Target, recording.Facts
	return t, nil
}

func (p *provider) Bind(t target.Target) (session.Analysis, error) {
	faults, err := p.faults()
	if err != nil {
		return nil, err
	}
	sameBytes, err := p.load(t.SHA256)
	if err != nil {
		return nil, err
	}
	if p.live != nil && !t.Absent() && !slices.ContainsFunc(sameBytes, func(r *transcript.Recording) bool { return r.Target == t.Identity }) {
		return p.live.Bind(t)
	}
	recording, err := p.fitting(t, sameBytes)
	if err != nil {
		return nil, err
	}
	played := &player{recording: recording, others: sameBytes, faults: faults, log: p.log}
	if p.live != nil {
		played.live = &understudy{provider: p.live, target: t, profile: annotations.Plain(recording.Profile)}
	}
	return played, nil
}

// fitting returns the only recording that fits a target. Those under annotations count as one with the plain one, which is preferred.
func (p *provider) fitting(t target.Target, sameBytes []*transcript.Recording) (*transcript.Recording, error) {
	var fitting []*transcript.Recording
	for _, recording := range sameBytes {
		fits, plain := recording.Target == t.Identity || t.Absent() && t.Fits(recording.Target), annotations.Plain(recording.Profile).Digest
		i := slices.IndexFunc(fitting, func(r *transcript.Recording) bool {
			return r.Target == recording.Target && annotations.Plain(r.Profile).Digest == plain
		})
		if fits && i < 0 {
			fitting = append(fitting, recording)
		} else if fits && recording.Profile.Digest == plain {
			fitting[i] = recording
		}
	}
	switch len(fitting) {
	case 0:
		return nil, p.unknownTarget(t, sameBytes)
	case 1:
		return fitting[0], nil
	}
	a, b := fitting[0], fitting[1]
	if a.Target != b.Target {
		return nil, fault.New(fault.InvalidRequest, "%s is recorded in more than one way: in one, %s.", t.Path, contrast(a.Target, b.Target)).
			Remedy("Choose one with --architecture or --entry-point.")
	}
	return nil, fault.New(fault.InvalidRequest, "%s is recorded under more than one profile in %s: %s and %s.", t.Path, p.source(), label(a.Profile), label(b.Profile)).
		Remedy("Give a transcript that holds one of them.")
}

func (p *provider) load(digest string) ([]*transcript.Recording, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if recordings := p.loaded[digest]; recordings != nil && p.live == nil { // a live provider may have added to them
		return recordings, nil
	}
	// A provider is never closed, so the archive's files are left to the garbage collector.
	archive := new(transcript.Archive)
	err := p.read(func(paths []string) error { return archive.ReadTarget(context.Background(), paths, digest) })
	if err == nil {
		p.loaded[digest], err = archive.Recordings()
	}
	return p.loaded[digest], err
}

// unknownTarget names the nearest recorded target: the same bytes read another way, or else a like file name.
func (p *provider) unknownTarget(t target.Target, sameBytes []*transcript.Recording) error {
	all, _ := p.headers() // they have just been read without an error
	var nearest []*transcript.Header
	for _, recording := range sameBytes {
		nearest = append(nearest, &recording.Header)
	}
	var names []string
	for _, recording := range all {
		names = append(names, recording.Binary)
	}
	for _, name := range lookup.Nearest(t.Name(), names) {
		nearest = append(nearest, all[slices.Index(names, name)])
	}
	hint := "No answers were found there at all."
	if len(nearest) > 0 {
		hint = fmt.Sprintf("The nearest is of %.80q, whose %s.", nameOf(nearest[0]), contrast(nearest[0].Target, t.Overlay(nearest[0].Target)))
	} else if len(all) > 0 {
		hint = fmt.Sprintf("Only other binaries are recorded there, such as %.80q.", nameOf(all[0]))
	}
	return fault.New(fault.CapabilityUnavailable, "There is no recording of %s in %s. %s", t.Path, p.source(), hint).
		Remedy("Give --transcript a recording of this binary; --record makes one from a live provider.")
}

func nameOf(h *transcript.Header) string {
	return cmp.Or(h.Binary, target.DigestPrefix+h.Target.SHA256)
}

func contrast(a, b target.Identity) string {
	var fields []string
	for _, c := range profile.DiffMembers("", canon.MustMarshal(a), canon.MustMarshal(b)) {
		fields = append(fields, fmt.Sprintf("%s is %.18q and not %.18q", c.Field, c.Old.Text(), c.New.Text()))
	}
	return strings.Join(fields, "; ")
}

func label(p profile.Profile) string {
	return fmt.Sprintf("%s (%.40s %.40s)", p.Short(), p.Provider.Name, p.Provider.Version)
}
