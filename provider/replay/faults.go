package replay

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
)

// What a rule can be about, besides one operation.
const (
	admit        = "admit"
	anyOperation = "*"
)

// faults are the rules of one process, with their counts.
type faults struct {
	mu    sync.Mutex
	rules []rule
}

type rule struct {
	subject string
	nth     int // 0 is every call
	seen    int
	action  action
}

// action is what a fault does. The zero value does nothing.
type action struct {
	verb   string
	code   fault.Code
	delay  time.Duration
	socket string
}

// effect is what an action did to a call.
type effect struct {
	err         error // in place of the call
	afterwards  error // in place of its reply
	stopsEngine bool
	damages     bool
}

func parseFaults(text string) (*faults, error) {
	parsed := new(faults)
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item == "" {
			continue
		}
		r, err := parseRule(item)
		if err != nil {
			return nil, badRule(item, err)
		}
		parsed.rules = append(parsed.rules, r)
	}
	return parsed, nil
}

func badRule(text string, err error) error {
	return fault.New(fault.ConfigurationInvalid, "The fault %.200q is unusable: %v.", text, err).
		Remedy("Write %s as OPERATION[#N]=ACTION, with commas between rules.", FaultsVariable)
}

func parseRule(text string) (r rule, err error) {
	subject, action, _ := strings.Cut(text, "=")
	subject, count, counted := strings.Cut(subject, "#")
	if _, known := ops.Find(subject); !known && subject != admit && subject != anyOperation {
		return r, fmt.Errorf("%.80q is not an operation, * or admit", subject)
	}
	if counted {
		if r.nth, err = strconv.Atoi(count); err != nil || r.nth < 1 {
			return r, errors.New("the number after # must be a whole number from 1")
		}
	}
	r.subject = subject
	r.action, err = parseAction(action)
	return r, err
}

func parseAction(text string) (a action, err error) {
	verb, argument, _ := strings.Cut(text, ":")
	a.verb = verb
	switch {
	case verb == "fail" || verb == "fail-after":
		if a.code = cmp.Or(fault.Code(argument), fault.ExecutionFailure); fault.New(a.code, "").Category == "" {
			err = fmt.Errorf("%.80q is not an error code", argument)
		}
	case verb == "delay":
		a.delay, err = time.ParseDuration(argument)
	case verb == "hold" && argument != "":
		a.socket = argument
	case text != "damage" && text != "die" && text != "kill":
		err = errors.New("the actions are fail[:CODE], fail-after[:CODE], delay:DURATION, hold:SOCKET, damage, die and kill")
	}
	return a, err
}

// next counts a call against every rule, and returns the action of the first that is due.
func (f *faults) next(subject string) (due action) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for i := range f.rules {
		if r := &f.rules[i]; r.subject == subject || r.subject == anyOperation && subject != admit {
			r.seen++
			if due.verb == "" && (r.nth == 0 || r.nth == r.seen) {
				due = r.action
			}
		}
	}
	return due
}

func (a action) apply(ctx context.Context, event string) effect {
	switch a.verb {
	case "fail":
		return effect{err: injected(a.code, "failed")}
	case "fail-after":
		return effect{afterwards: injected(a.code, "lost its reply")}
	case "damage":
		return effect{damages: true}
	case "die":
		return effect{err: injected(fault.ProviderUnavailable, "died"), stopsEngine: true}
	case "kill":
		os.Exit(137) // as a shell reports SIGKILL; nothing is cleaned up
	case "delay":
		select {
		case <-time.After(a.delay):
		case <-ctx.Done():
			return effect{err: ctx.Err(), stopsEngine: true}
		}
	case "hold":
		then, err := hold(ctx, a.socket, event)
		if ctx.Err() != nil {
			return effect{err: ctx.Err(), stopsEngine: true}
		} else if err != nil {
			return effect{err: err}
		}
		return then.apply(ctx, event)
	}
	return effect{}
}

func injected(code fault.Code, what string) error {
	// The cause marks it as a failure of the moment, which is never recorded.
	return fault.New(code, "The replay provider %s, %w.", what, errInjected).Remedy("Unset %s.", FaultsVariable)
}

var errInjected = errors.New("as an injected fault told it to")

// hold tells whoever listens on a socket about a call, and waits for them to hang up or name the next action.
func hold(ctx context.Context, socket, event string) (action, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", socket)
	if err != nil {
		return action{}, badRule("hold:"+socket, err)
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	// A listener may hang up without reading, so any failure from here on is a release.
	_, _ = io.WriteString(conn, event+"\n")
	reply, _ := bufio.NewReader(conn).ReadString('\n')
	if reply = strings.TrimSpace(reply); reply == "" {
		return action{}, nil
	}
	then, err := parseAction(reply)
	if err != nil {
		return action{}, badRule(reply, err)
	}
	return then, nil
}
