package canon

import (
	"errors"
	"fmt"
	"slices"
)

// Slot ties a member of an object to the place where Split stores it.
type Slot struct {
	Name string
	Into any
}

// Member returns the slot of a member. into is a *Value, which shares the
// object's memory, a *string, or a pointer to anything else that Decode can fill.
func Member(name string, into any) Slot { return Slot{name, into} }

// Split takes apart an object that must have exactly the given members. It
// refuses a member that its Go type would not write back the same.
func (v Value) Split(slots ...Slot) error {
	if !v.IsObject() {
		return errors.New("must be an object")
	}
	found := make([]bool, len(slots))
	for name, member := range v.Members() {
		i := slices.IndexFunc(slots, func(s Slot) bool { return s.Name == name })
		if i < 0 {
			return fmt.Errorf("has the unknown member %.80q", name)
		}
		if err := member.store(slots[i].Into); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		found[i] = true
	}
	if i := slices.Index(found, false); i >= 0 {
		return fmt.Errorf("lacks the member %q", slots[i].Name)
	}
	return nil
}

func (v Value) store(into any) error {
	switch into := into.(type) {
	case *Value:
		*into = v
	case *string:
		if !v.IsString() {
			return errors.New("must be a string")
		}
		*into = v.Text()
	default:
		if v.Decode(into) != nil || !MustMarshal(into).Equal(v) {
			return errors.New("has a missing, unknown or mistyped member")
		}
	}
	return nil
}
