// Package store is the cache folder, which keeps answers and analysed programs between commands.
//
// [Open] returns the store that REA_CACHE_DIR and REA_CACHE_MAX_MB describe. Give its [Store.Answers] to a
// session, and the session's answers outlive it. A provider keeps its own work with [Store.Put] and
// [Store.Get], under a key that it makes from content. Processes may share a store, and the least recently
// used items go when it is full.
//
// Everything in it is disposable. Whatever goes wrong, a read is a miss and a write is skipped, so no caller
// has a failure to handle.
//
// A [Team] is a second store that several machines share. Only [Store.Fetch], [Store.Share] and
// [Store.Shared] reach it. docs/cache.md and docs/team.md describe the two for users.
package store
