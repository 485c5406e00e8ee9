// Package cdecl reads the C that describes types.
//
// [ParseHeader] reads declarations of structs, unions, enums and typedefs. [ParsePrototype] reads a
// function's prototype, and [ParseType] a type without a name. Each gives a tree of [Type], which is how an
// annotation reaches a provider.
//
// The package knows nothing of a processor, so it leaves sizes, constant expressions and the meaning of a
// name to the engine. It refuses what could change a layout and is not understood, such as an unknown
// attribute. Ghidra has a C parser of its own, but that one silently ignores packing, and takes 0 for a size
// that it cannot compute.
package cdecl
