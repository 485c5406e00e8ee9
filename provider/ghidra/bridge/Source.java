package rea.bridge;

/**
 * The file behind a program. Ghidra is given one slice of a universal Mach-O, so
 * {@code importedSha256} is that slice's and {@code sliceOffset} its place in the container.
 */
record Source(String document, String importedSha256, long sliceOffset) {}
