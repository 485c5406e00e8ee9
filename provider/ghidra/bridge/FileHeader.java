package rea.bridge;

import ghidra.app.util.bin.BinaryReader;
import ghidra.app.util.bin.ByteProvider;
import ghidra.app.util.bin.MemoryByteProvider;
import ghidra.app.util.bin.StructConverter;
import ghidra.app.util.bin.format.elf.ElfException;
import ghidra.app.util.bin.format.elf.ElfHeader;
import ghidra.app.util.bin.format.macho.MachException;
import ghidra.app.util.bin.format.macho.MachHeader;
import ghidra.app.util.bin.format.mz.DOSHeader;
import ghidra.program.model.address.Address;
import ghidra.util.exception.DuplicateNameException;
import java.io.IOException;

/** Gives the start of a bare program the structure that Ghidra's loader would. */
final class FileHeader {
  private FileHeader() {}

  static void define(Surroundings surroundings) {
    Address base = surroundings.program.getImageBase();
    try (ByteProvider bytes = new MemoryByteProvider(surroundings.program.getMemory(), base)) {
      StructConverter header = switch (surroundings.atlas.format) {
        case "elf" -> new ElfHeader(bytes, null);
        case "mach-o" -> new MachHeader(bytes);
        case "pe" -> new DOSHeader(new BinaryReader(bytes, true));
        default -> null;
      };
      if (header != null) {
        surroundings.define(base, header.toDataType());
      }
    } catch (IOException | ElfException | MachException | DuplicateNameException e) {
      // The header is not in memory.
    }
  }
}
