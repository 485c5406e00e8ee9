package rea.bridge;

import java.util.List;

/**
 * Which program to open, as the Go side's type of the same name spells it. With no file, the
 * database is already in the scratch folder.
 */
record Job(String file, Source source, String language, String compiler, String entryPoint,
    List<String> disabledAnalyzers, boolean scripts) {
}
