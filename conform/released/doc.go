// Package providertest holds, unchanged, the example provider that the first release documented.
// Providers were written from it, so it must keep compiling and passing.
package providertest
