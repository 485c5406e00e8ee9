package session

import (
	"cmp"
	"slices"
)

// DefaultEngineMemory is the budget that the engines of a session share, unless its Config sets another.
const DefaultEngineMemory int64 = 4 << 30

func engineState(analysis Analysis) EngineState {
	if engine, ok := As[Engine](analysis); ok {
		return engine.State()
	}
	return EngineState{}
}

// keepWithinBudget stops idle engines, the least recently used first, until all fit the budget.
// It spares those that are edited or busy, so the budget can be passed.
func (s *Session) keepWithinBudget(inUse *openTarget) {
	type holder struct {
		open     *openTarget
		analysis Analysis
		state    EngineState
	}
	s.mu.Lock()
	if len(s.targets) < 2 {
		s.mu.Unlock()
		return
	}
	var holders []holder
	for _, open := range slices.SortedFunc(slices.Values(s.targets), func(a, b *openTarget) int { return a.used.Compare(b.used) }) {
		holders = append(holders, holder{open: open, analysis: open.analysis})
	}
	s.mu.Unlock()

	excess := -cmp.Or(s.config.EngineMemory, DefaultEngineMemory)
	for i, h := range holders {
		holders[i].state = engineState(h.analysis)
		excess += holders[i].state.Bytes
	}
	for _, h := range holders {
		if excess > 0 && h.open != inUse && h.state.Activity == Ready && s.stopIfIdle(h.open) {
			excess -= h.state.Bytes
		}
	}
}

// stopIfIdle stops a target's engine unless it has edits or work, and reports whether it did.
func (s *Session) stopIfIdle(open *openTarget) bool {
	s.mu.Lock()
	engine, ok := As[Engine](open.analysis)
	if !ok || open.calls > 0 || open.flights.busy() || open.table.Invalidated() || !slices.Contains(s.targets, open) {
		s.mu.Unlock()
		return false
	}
	turn := open.join(true)
	s.mu.Unlock()
	defer s.leave(open, turn)
	turn.decide() // the cache answers meanwhile
	if <-turn.mayRun; engine.State().Activity != Ready {
		return false
	}
	err := engine.Stop()
	s.mu.Lock()
	open.live = false
	s.mu.Unlock()
	if err != nil && s.config.Notice != nil { // it is no fault of the call that needed the room
		s.config.Notice(err.Error())
	}
	return true
}
