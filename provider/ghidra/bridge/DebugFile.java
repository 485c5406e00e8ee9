package rea.bridge;

import ghidra.framework.preferences.Preferences;
import ghidra.program.model.listing.Program;
import java.io.File;

/** Leads Ghidra's analyzers to the copy of a debug file that the Go side has checked, and to no other. */
final class DebugFile {
  private static final File FOLDER = new File("debug").getAbsoluteFile();

  private DebugFile() {}

  /** A dSYM needs nothing: it lies beside the target. */
  static void offer(Program program, File file) {
    Preferences.setProperty("ExternalDebugFiles.providers", "build-id://" + FOLDER + ";debuglink://" + FOLDER);
    if (file.getName().endsWith(".pdb")) {
      program.getOptions(Program.ANALYSIS_PROPERTIES).setFile("PDB Universal.PDB File", file);
    }
  }

  /** An analyzer that cannot read its file only logs that, and the profile would then promise what the answers lack. */
  static void requireUsed(Program program, File file) throws Importer.Rejected {
    var facts = program.getOptions(Program.PROGRAM_INFO);
    String loaded = file.getName().endsWith(".pdb") ? "PDB Loaded" : "DWARF Loaded";
    if (!facts.contains(loaded) || !facts.getBoolean(loaded, false)) {
      throw new Importer.Rejected("debug_file", loaded);
    }
    file.delete();
  }
}
