package transcript

import (
	"errors"
	"io"
	"slices"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/snapshot"
	"github.com/rea-conform/rea/core/target"
)

// sources finds the answers in files of every accepted kind.
type sources struct {
	filter Filter
	digest string // of the only target that the filter wants, if that is known
	emit   func(Entry) error
	// readIndexed, if it is set, is offered each compressed file, and reports whether it took it.
	readIndexed func(path string) (bool, error)

	runs    []*Run
	talking map[conversationKey]*conversation
	headers map[sectionKey]*Header
	wanted  map[*Header]bool
	// latest is the last header of each target, for errors, which name no profile.
	latest map[target.Identity]*Header
}

func sourcesAbout(digest string) *sources {
	return &sources{digest: digest, filter: func(h *Header) bool { return h.Target.SHA256 == digest }}
}

// readAny reads a file of any kind. In a folder, one that is plainly not JSON is passed over.
func (s *sources) readAny(values *valueReader, inFolder bool) error {
	if inFolder && !namedAsJSON(values.path) && !values.looksLikeJSON() {
		return nil
	}
	for sawJSON, sawText := false, false; ; {
		line, err := values.nextLine()
		switch {
		case errors.Is(err, io.EOF) && sawText && !sawJSON && !inFolder:
			return fault.New(fault.InvalidRequest, "%s holds no JSON, so it is not a recording.", values.path).
				Remedy("Give a transcript, a capture, a bundle or a snapshot file.")
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case !startsJSON(line): // a log may hold lines of standard error
			sawText = true
			continue
		}
		sawJSON = true
		value, err := values.value(line)
		switch format := value.Get("format").Text(); {
		case err != nil:
			return damaged(values.origin(), err)
		case format == Format:
			return readAfter(value, values, s.filter, s.emit)
		case format == CaptureFormat:
			err = checkVersion(value, CaptureVersion, values.origin())
		default:
			err = s.take(value, values.origin())
		}
		if err != nil {
			return err
		}
	}
}

// startsJSON tells an object, or an array of objects, from text such as "[info] ready".
func startsJSON(line []byte) bool {
	return line[0] == '{' || line[0] == '[' && (len(line) == 1 || line[1] == '{')
}

// take finds out what kind of thing a value is.
func (s *sources) take(value canon.Value, at Origin) error {
	if value.IsArray() {
		for _, element := range value.Elements() {
			if err := s.take(element, at); err != nil {
				return err
			}
		}
		return nil
	}
	members := map[string]canon.Value{}
	for name, member := range value.Members() {
		members[name] = member
	}
	has := func(name string) bool { return members[name] != nil }
	switch {
	case !value.IsObject():
		return nil
	case has("jsonrpc"):
		return s.conversation(conversationKey{}).hear(value, at)
	case members["request"].Get("jsonrpc") != nil || members["response"].Get("jsonrpc") != nil:
		key := conversationKey{}
		if has("conversation") {
			key = conversationKey{at.Path, members["conversation"].String()}
		}
		c := s.conversation(key)
		return errors.Join(c.hear(members["request"], at), c.hear(members["response"], at))
	case has("evidence_bundle") && has("binding"):
		return s.takeSnapshot(value, at)
	case has("records") && has("artifacts"):
		return s.takeBundle(value, at)
	case has("ask") || has("profile") && has("traits"):
		return damaged(at, errors.New("the line that names the transcript's format and version is missing"))
	case has("command") && has("exit_status"):
		return s.takeCommand(value, at)
	case has("level") && has("msg"): // a line of a server's own log
		return nil
	}
	return s.takeOutput(&Step{Origin: at}, value)
}

func (s *sources) takeSnapshot(value canon.Value, at Origin) error {
	saved, err := snapshot.Parse(value)
	if err != nil {
		return damaged(at, err)
	}
	if _, err := s.header(saved.Target(), saved.Binding().Profile, ""); err != nil {
		return err
	}
	for _, entry := range saved.Entries() {
		if err := s.takeUnedited(entry.Record, at); err != nil {
			return err
		}
	}
	return nil
}

func (s *sources) takeBundle(value canon.Value, at Origin) error {
	bundle, err := evidence.ParseBundle(value)
	if err != nil {
		return damaged(at, err)
	}
	// A bundle has no order. Where its maker does not mark edited answers, any of them may be one.
	unmarked := map[string]bool{}
	for _, r := range bundle.Records {
		if mutates(r.Operation) && !r.Edited() && r.Subject != nil {
			unmarked[r.Subject.Digest.SHA256] = true
		}
	}
	for _, r := range bundle.Records {
		if r.Subject != nil && !unmarked[r.Subject.Digest.SHA256] {
			if err := s.takeUnedited(r, at); err != nil {
				return err
			}
		}
	}
	return nil
}

func mutates(operation string) bool {
	op, _ := ops.Find(operation)
	return op.Mutates
}

func (s *sources) takeUnedited(r *evidence.Record, at Origin) error {
	entry, err := s.entryOf(r, at)
	if err != nil || entry.Exchange == nil || r.Edited() {
		return err
	}
	return s.give(entry)
}

func (s *sources) give(entry Entry) error {
	if !s.wanted[entry.Header] {
		return nil
	}
	return s.emit(entry)
}

// entryOf returns the exchange behind a record, as if unedited. It has none if the record is damaged, or is not a provider's answer.
func (s *sources) entryOf(r *evidence.Record, at Origin) (entry Entry, err error) {
	op, known := ops.Find(r.Operation)
	if !known || r.PredicateType != evidence.Analysis || r.Authority != evidence.ShippedArtifact || r.Profile == nil || r.Subject == nil || r.Subject.Architecture == nil {
		return entry, nil
	}
	e := &Exchange{Question: Question{Operation: r.Operation, Parameters: r.Parameters}, Answer: r.Answer, Origin: at}
	if normalized, err := op.Normalize(r.Parameters); err == nil {
		e.Parameters = normalized
	}
	// The session adds these sentences where they apply.
	e.Limitations = slices.DeleteFunc(slices.Clone(r.Limitations), func(sentence string) bool {
		return sentence == evidence.ReplaySentence || sentence == evidence.EditedSentence
	})
	upstream := *r.Profile
	if op.Composed() {
		e.Workflow = r.Profile
		if upstream, err = profile.Parse(r.Profile.Parameters.Get("upstream_analysis_profile")); err != nil {
			return entry, damaged(at, errors.New("the composed answer has no valid upstream_analysis_profile"))
		}
	}
	id := target.Identity{SHA256: r.Subject.Digest.SHA256, Kind: target.Executable, Format: r.Subject.Format, Architecture: *r.Subject.Architecture}
	if id.Format == target.Raw {
		id.EntryPoint = upstream.Parameters.Get("entry_point").Text()
	}
	header, err := s.header(id, upstream, r.Subject.Name)
	if r.Damaged() {
		e = nil
	}
	return Entry{Header: header, Exchange: e}, err
}

// header returns the one header for a target and profile, and announces it when it is new.
func (s *sources) header(id target.Identity, p profile.Profile, binary string) (*Header, error) {
	if s.headers == nil {
		s.headers, s.wanted, s.latest = map[sectionKey]*Header{}, map[*Header]bool{}, map[target.Identity]*Header{}
	}
	key := sectionKey{id, p.Digest}
	h, seen := s.headers[key]
	if !seen {
		h = &Header{Target: id, Profile: p, Traits: usualTraits(), Assumed: true}
		if binary != target.DigestPrefix+id.SHA256 {
			h.Binary = binary
		}
		_ = p.Parameters.Decode(&h.Facts) // a profile without these facts leaves them empty
		s.headers[key], s.wanted[h] = h, s.filter.wants(h)
	}
	s.latest[id] = h
	if seen {
		return h, nil
	}
	return h, s.give(Entry{Header: h})
}
