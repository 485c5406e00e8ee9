package providertest

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
)

// checkShape demands exactly the members that the Go type writes.
func checkShape(v canon.Value, shape reflect.Type) error {
	typed := reflect.New(shape).Interface()
	if err := v.Decode(typed); err != nil {
		return err
	}
	if !canon.MustMarshal(typed).Equal(v) {
		return fmt.Errorf("it has more or fewer members than %s", shape)
	}
	return nil
}

func (s *subject) wellFormed(op ops.Operation) error {
	answer, err := s.example(op.Name)
	if err != nil {
		return err
	}
	for _, part := range []canon.Value{answer.Result, answer.Raw, answer.Coverage, answer.Locations} {
		if parsed, err := canon.Parse(part.OrNull()); err != nil || !parsed.Equal(part.OrNull()) {
			return fmt.Errorf("the answer is not canonical JSON; make it with canon.Marshal: %.200s", part)
		}
	}
	if err := errors.Join(checkShape(answer.Result, op.Result), checkAddresses(answer.Result, ""), checkOrder(answer.Result)); err != nil {
		return fmt.Errorf("the result is malformed: %w\n%.500s", err, answer.Result)
	}
	whole := canon.MustMarshal(answer)
	switch {
	case !strings.Contains(answer.Result.String(), op.Expect):
		return fmt.Errorf("the result lacks %s\n%.500s", op.Expect, answer.Result)
	case bytes.Contains(whole, []byte(s.target.Name())) || bytes.Contains(whole, []byte(filepath.Base(filepath.Dir(s.folder)))):
		return errors.New("the answer holds the target's name or path, which would enter the Evidence id")
	case slices.Contains(answer.Limitations, evidence.ReplaySentence):
		return errors.New("only the session may say that an answer is a replay")
	}
	return nil
}

// checkAddresses demands the printed form of every member that is named as an address.
func checkAddresses(v canon.Value, name string) error {
	var errs []error
	for member, value := range v.Members() {
		errs = append(errs, checkAddresses(value, member))
	}
	for _, element := range v.Elements() {
		errs = append(errs, checkAddresses(element, name))
	}
	if v.IsString() && (strings.HasSuffix(name, "address") || name == "start" || name == "end") {
		if address, err := result.ParseAddress(v.Text()); err != nil || address.String() != v.Text() {
			return fmt.Errorf("%s is %s, not 0x and lowercase hex without padding", name, v)
		}
	}
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil }); i >= 0 {
		return errs[i]
	}
	return nil
}

// checkOrder demands address order of a list of rows or addresses.
func checkOrder(list canon.Value) error {
	var addresses []string
	for _, row := range list.Elements() {
		if address := row.Text() + row.Get("address").Text(); result.IsExplicitAddress(address) {
			addresses = append(addresses, address)
		}
	}
	if !slices.IsSortedFunc(addresses, result.CompareAddresses) {
		return errors.New("it is not in address order")
	}
	return nil
}
