package transcript

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/profile"
)

// Entry is an exchange with its header. Each header also comes once by itself,
// with a nil Exchange, before its exchanges.
type Entry struct {
	Header   *Header
	Exchange *Exchange
	line     *Line // the exchange as it was read from a transcript
}

// Filter chooses the sections to read. The others are passed over unparsed. Nil chooses all.
type Filter func(*Header) bool

func (f Filter) wants(h *Header) bool { return f == nil || f(h) }

// readAfter reads the transcript whose first line was just read, and any that are joined on.
func readAfter(first canon.Value, values *valueReader, filter Filter, emit func(Entry) error) error {
	for first != nil {
		start := values.origin()
		if err := checkVersion(first, Version, start); err != nil {
			return err
		}
		r := reader{values: values, filter: filter, emit: emit}
		next, err := r.read()
		if err != nil {
			return err
		}
		if stated := first.Get(countMember); stated != nil && stated.String() != strconv.Itoa(r.exchanges) {
			return fault.New(fault.IntegrityMismatch, "Cannot use the recording at %s: it was written with %.20s exchanges, and now has %d.", start, stated, r.exchanges).
				Remedy("Restore the file. If you added or removed exchanges on purpose, correct %q in that line.", countMember)
		}
		first = next
	}
	return nil
}

// reader reads the lines of one transcript that follow its first.
type reader struct {
	values *valueReader
	filter Filter
	emit   func(Entry) error

	header    *Header
	skipping  bool
	usual     map[string][]string
	exchanges int // so far, whether wanted or not
}

// read returns the first line of the next transcript, or nil at the end of the file.
func (r *reader) read() (next canon.Value, err error) {
	for {
		line, err := r.values.nextLine()
		if errors.Is(err, io.EOF) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		if r.skipping && isExchangeLine(line) {
			r.exchanges++
			continue
		}
		value, err := r.values.value(line)
		origin := r.values.origin()
		if err != nil {
			return nil, damaged(origin, err)
		}
		if value.Get("ask") == nil && value.Get("format").Text() == Format {
			return value, nil
		}
		entry, err := r.parse(value, origin)
		if err != nil {
			return nil, damaged(origin, err)
		}
		if entry.Header != nil && !r.skipping {
			if err := r.emit(entry); err != nil {
				return nil, err
			}
		}
	}
}

// isExchangeLine recognises an exchange as a Writer lays it out, without parsing it.
func isExchangeLine(line []byte) bool {
	return (bytes.HasPrefix(line, []byte(`{"ask":{"`)) || bytes.HasPrefix(line, []byte(`{"after":"`))) && line[len(line)-1] == '}'
}

func (r *reader) parse(line canon.Value, origin Origin) (entry Entry, err error) {
	switch {
	case line.Get("ask") != nil:
		if r.header == nil {
			return entry, errors.New("an exchange comes before any header")
		}
		r.exchanges++
		entry.Header = r.header
		if entry.Exchange, err = parseExchange(line, r.usual, origin); err == nil {
			e := entry.Exchange
			entry.line = &Line{Question: e.Question, Origin: origin, text: line, usual: r.usual[e.Operation], refused: e.Err != nil}
		}
	case line.Get("for") != nil && r.header != nil:
		err = parseUsual(line, r.usual)
	case line.Get("target") != nil:
		if r.header, err = parseHeader(line); err == nil {
			entry.Header, r.skipping, r.usual = r.header, !r.filter.wants(r.header), map[string][]string{}
		}
	default:
		err = errors.New("the line is neither a header nor an exchange")
	}
	return entry, err
}

// parseUsual notes the limitations that a "for" line gives its operation.
func parseUsual(line canon.Value, usual map[string][]string) error {
	var operation string
	var limitations []string
	err := line.Split(canon.Member("for", &operation), canon.Member("limitations", &limitations))
	usual[operation] = slices.Clip(limitations)
	return err
}

func checkVersion(line canon.Value, newest int, at Origin) error {
	switch version, err := strconv.Atoi(line.Get("version").String()); {
	case err != nil || version < 1:
		return damaged(at, errors.New("the version must be a whole number from 1"))
	case version > newest:
		return fault.New(fault.CapabilityUnavailable, "%s is in version %d of the %s format, and this release reads up to version %d.", at.Path, version, line.Get("format").Text(), newest).
			Remedy("Upgrade rea to read it. The file was left as it is.")
	}
	return nil
}

func parseHeader(line canon.Value) (*Header, error) {
	var h Header
	err := splitOptional(line, canon.Member("target", &h.Target), canon.Member("facts", &h.Facts), canon.Member("profile", &h.Profile),
		canon.Member("traits", &h.Traits), canon.Member("binary", &h.Binary), canon.Member("derived", &h.Derived))
	if err != nil {
		return nil, err
	}
	if !canon.IsDigest(h.Target.SHA256) || h.Target.Kind == "" || h.Target.Format == "" || h.Target.Architecture == "" {
		return nil, errors.New("target: it needs sha256 in lowercase hex, kind, format and architecture")
	}
	if err := h.Profile.Verify(); err != nil {
		return nil, fmt.Errorf("profile: %w", err)
	}
	if line.Get("traits") == nil {
		h.Traits, h.Assumed = usualTraits(), true
	}
	return &h, nil
}

var stateName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[1-9][0-9]{0,8}-[0-9a-f]{16}$`) })

func parseExchange(line canon.Value, usual map[string][]string, origin Origin) (*Exchange, error) {
	e := &Exchange{Origin: origin}
	var ask, wrapper, workflow canon.Value
	var notes []string
	err := splitOptional(line, canon.Member("after", &e.State), canon.Member("ask", &ask), canon.Member("error", &e.Err),
		canon.Member("result", &e.Result), canon.Member("raw", &e.Raw), canon.Member("wrapper", &wrapper), canon.Member("notes", &notes),
		canon.Member("coverage", &e.Coverage), canon.Member("locations", &e.Locations), canon.Member("workflow", &workflow))
	if err != nil {
		return nil, err
	}
	if err := ask.Split(canon.Member("operation", &e.Operation), canon.Member("parameters", &e.Parameters)); err != nil {
		return nil, fmt.Errorf("ask: %w", err)
	}
	// A kept question must not hold on to the memory of its answer.
	e.Parameters = bytes.Clone(e.Parameters)
	switch {
	case e.Operation == "" || !e.Parameters.IsObject():
		return nil, errors.New("ask: it needs an operation and an object of parameters")
	case e.State != Unedited && !stateName().MatchString(string(e.State)):
		return nil, errors.New("after: it must be a count of edits, a dash and 16 hex digits")
	case (e.Err == nil) == (e.Result == nil):
		return nil, errors.New("an exchange has either a result or an error")
	case e.Err != nil && e.Err.Code == "":
		return nil, errors.New("error: it needs a code")
	case e.Err != nil:
		return &Exchange{Question: e.Question, Err: e.Err, Origin: origin}, nil //nolint:nilerr // the error is what was recorded
	case wrapper != nil && (e.Raw != nil || !wrapper.IsObject()):
		return nil, errors.New("wrapper: it must be an object, and cannot stand beside raw")
	case !e.Coverage.IsNull() && !e.Coverage.IsObject(), e.Locations != nil && !e.Locations.IsArray():
		return nil, errors.New("coverage must be an object, and locations an array")
	case wrapper != nil:
		e.Raw = wrapper.With("value", e.Result)
	case e.Raw == nil:
		e.Raw = e.Result
	}
	e.Limitations = append(usual[e.Operation], notes...) //nolint:gocritic // it is clipped, so the shared part is never changed
	if workflow != nil {
		made, err := profile.Parse(workflow)
		if err != nil {
			return nil, fmt.Errorf("workflow: %w", err)
		}
		e.Workflow = &made
	}
	return e, nil
}

// splitOptional takes apart an object that may lack any of the fields, and has no others.
func splitOptional(object canon.Value, fields ...canon.Slot) error {
	for name, member := range object.Members() {
		i := slices.IndexFunc(fields, func(f canon.Slot) bool { return f.Name == name })
		if i < 0 {
			return fmt.Errorf("the member %.80q is unknown", name)
		}
		if into, whole := fields[i].Into.(*canon.Value); whole {
			*into = member
		} else if member.Decode(fields[i].Into) != nil {
			return fmt.Errorf("%s: it has the wrong shape", name)
		}
	}
	return nil
}

// damaged reports what is wrong at a place in a file.
func damaged(at Origin, cause error) error {
	return fault.New(fault.IntegrityMismatch, "Cannot use the recording at %s: %v.", at, cause).
		Remedy("Restore the file, or record it again under another name. It was left as it is.")
}
