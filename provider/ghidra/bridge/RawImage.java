package rea.bridge;

import ghidra.app.cmd.disassemble.DisassembleCommand;
import ghidra.app.cmd.function.CreateFunctionCmd;
import ghidra.program.model.address.Address;
import ghidra.program.model.address.AddressSpace;
import ghidra.program.model.lang.Language;
import ghidra.program.model.listing.Program;
import ghidra.util.task.TaskMonitor;

/** Tells Ghidra what a file with no header cannot. */
final class RawImage {
  private RawImage() {}

  /** Returns where the image starts. Ghidra's loader would drop whatever does not fit, and say so only in its log. */
  static Address place(Language language, String entryPoint, long size) throws Importer.Rejected {
    AddressSpace space = language.getDefaultSpace();
    long first = offset(entryPoint);
    long last = space.getMaxAddress().getOffset();
    if (Long.compareUnsigned(first, last) > 0 || Long.compareUnsigned(size - 1, last - first) > 0) {
      throw new Importer.Rejected("image_too_large", size + " bytes at " + entryPoint + " do not fit the address space of " + language.getLanguageID());
    }
    return space.getAddress(first);
  }

  /** Our addresses count bytes, even where Ghidra's own text counts words. */
  private static long offset(String address) {
    return Long.parseUnsignedLong(address.substring(2), 16);
  }

  static void seed(Program program, Job job, TaskMonitor monitor) {
    AddressSpace space = program.getAddressFactory().getDefaultAddressSpace();
    if (job.readOnly()) {
      // Only then does the decompiler take a literal pool for constants, and show the text that it points to.
      program.getMemory().getBlock(space.getAddress(offset(job.entryPoint()))).setWrite(false);
    }
    for (String start : job.starts()) {
      Address entry = space.getAddress(offset(start));
      program.getSymbolTable().addExternalEntryPoint(entry);
      new DisassembleCommand(entry, null, true).applyTo(program, monitor);
    }
    // With every start known, no function takes in the next.
    for (String start : job.starts()) {
      new CreateFunctionCmd(space.getAddress(offset(start))).applyTo(program, monitor);
    }
  }
}
