// Package providertest checks a provider against the contract that the engine relies on. A provider's author
// needs one test:
//
//	func TestContract(t *testing.T) { providertest.Run(t, myprovider.New()) }
//
// [Run] asks only what the provider declares, about the Mach-O fixture ledger-arm64-O1, and has that file
// analysed twice. It checks the shape and order of the answers, that they depend on no path and on no earlier
// question, and what follows a cancellation or an edit. It then holds the provider to the facts of some
// built-in programs, which are known from their source.
//
// The example is a whole provider that serves one operation. docs/providers.md lists each check.
package providertest
