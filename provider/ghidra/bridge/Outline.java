package rea.bridge;

import com.google.gson.Gson;
import com.google.gson.JsonElement;
import ghidra.program.model.address.Address;
import ghidra.program.model.address.AddressSet;
import ghidra.program.model.address.AddressSpace;
import ghidra.program.model.listing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What Go has read from the file, as outline.go writes it. */
final class Outline {
  static final class Routine {
    long entry;
    String name = "";
    boolean stub;
    /** Pairs of a start and an exclusive end. */
    long[] code = {};
  }

  static final class Text {
    long address;
    int length;
    String encoding;
    boolean terminated;
  }

  /** As builtin.IndirectRef in Go. */
  static final class Link {
    long from;
    long to;
    /** The name of the import that is the target in place of to, or null. */
    String imported;
    /** pointer, branch or stub. */
    String source;
  }

  private static final Path FILE = Path.of("outline.json");

  long base;
  /** Without this, a routine's code is only the extent that the file states, which may hold data. */
  boolean codeRead;
  List<Routine> routines = List.of();
  List<Text> texts = List.of();
  /** Pairs of a source and a target. */
  long[] textUses = {};
  List<Link> links = List.of();
  /** For Imports.java; null if Go could not read the file. */
  JsonElement linkage;

  private transient Program program;

  /** An outline whose addresses are not the program's is as good as none. */
  static Outline read(Program program) throws IOException {
    Outline outline;
    try (var text = Files.newBufferedReader(FILE)) {
      outline = new Gson().fromJson(text, Outline.class);
    }
    Files.delete(FILE);
    AddressSpace space = program.getAddressFactory().getDefaultAddressSpace();
    boolean oneFlatSpace = space.getAddressableUnitSize() == 1 && space.equals(program.getLanguage().getDefaultDataSpace());
    if (outline.base != program.getImageBase().getOffset() || !oneFlatSpace) {
      outline = new Outline();
    }
    outline.program = program;
    return outline;
  }

  Address at(long offset) {
    return program.getAddressFactory().getDefaultAddressSpace().getTruncatedAddress(offset, false);
  }

  AddressSet code(Routine routine) {
    AddressSet code = new AddressSet();
    for (int i = 0; i < routine.code.length; i += 2) {
      code.add(at(routine.code[i]), at(routine.code[i + 1] - 1));
    }
    return code;
  }
}
