package transcript

import (
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
)

// Reply is what rea said. A request without a reply has the zero value.
type Reply struct {
	Value  canon.Value
	Record *evidence.Record // if Value is one
	Err    *fault.Error
	// Refusal is a JSON-RPC error.
	Refusal canon.Value
}

// Answered reports whether the request succeeded.
func (r Reply) Answered() bool { return r.Value != nil || r.Record != nil }

// ParseOutput reads what a command printed. A record whose id does not verify is an error.
func ParseOutput(value canon.Value) (reply Reply, err error) {
	if value.Get("ok") != nil && value.Get("meta") != nil { // as --full-output wraps it
		if inner := value.Get("data"); inner != nil {
			value = inner
		}
	}
	envelope := value
	if inner := value.Get("error"); inner.IsObject() {
		envelope = inner
	}
	switch {
	case IsRecord(value):
		reply.Record, err = evidence.Parse(value)
	case envelope.Get("code").IsString() && envelope.Get("category").IsString() && envelope.Decode(&reply.Err) == nil:
		return reply, nil
	}
	reply.Value, reply.Err = value, nil
	return reply, err
}

// IsRecord reports whether a value is meant as a whole Evidence record, which the first part of a long reply is not.
func IsRecord(value canon.Value) bool {
	return value.Get("evidence_id") != nil && value.Get("authority") != nil && value.Get("predicate_type") != nil && value.Get("part") == nil
}

// ParseResponse reads a JSON-RPC response. A record whose id does not verify is an error.
func ParseResponse(message canon.Value) (Reply, error) {
	result := message.Get("result")
	if result == nil {
		return Reply{Refusal: message.Get("error")}, nil
	}
	if structured := result.Get("structuredContent"); structured != nil {
		return ParseOutput(structured)
	}
	for _, content := range result.Get("content").Elements() {
		if value, err := canon.Parse([]byte(content.Get("text").Text())); err == nil {
			return ParseOutput(value)
		}
	}
	return Reply{Value: result}, nil
}
