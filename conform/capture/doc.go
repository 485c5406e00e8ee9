// Package capture records what a rea-compatible program is asked and what it replies, and sends such
// recordings to a rea to compare its replies.
//
// [Record] runs one command, or stands between an MCP client and its server. It passes the streams through
// unchanged, and adds what it saw to a capture file. It is the Go form of `rea-conform record -o FILE --
// COMMAND`.
//
// [Replay] puts the recorded requests to a rea, which is fed the recorded answers in place of an engine. So
// it tests everything above the provider, and needs no Ghidra. It is the Go form of `rea-conform replay`, and
// returns a report with one case for each request.
package capture
