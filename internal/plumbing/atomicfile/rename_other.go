//go:build !linux

package atomicfile

func renameNew(staged, path string) error { return renameIfAbsent(staged, path) }
