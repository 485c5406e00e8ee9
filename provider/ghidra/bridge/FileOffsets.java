package rea.bridge;

import com.google.gson.JsonObject;
import ghidra.program.database.mem.FileBytes;
import ghidra.program.model.address.Address;
import ghidra.program.model.listing.Program;
import ghidra.program.model.mem.MemoryBlock;
import ghidra.program.model.mem.MemoryBlockSourceInfo;
import ghidra.util.exception.CancelledException;
import ghidra.util.task.TaskMonitor;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Maps between addresses and offsets in the target file. */
final class FileOffsets {
  private final Program program;
  private final Source source;
  private final Memo<List<MemoryBlockSourceInfo>> mappings = new Memo<>(this::readMappings);

  FileOffsets(Program program, Source source) {
    this.program = program;
    this.source = source;
  }

  /** Null unless exactly one byte of the file is behind address. */
  Long offsetOf(Address address, TaskMonitor monitor) throws Refusal, CancelledException {
    List<MemoryBlockSourceInfo> found = mappings.get(monitor).stream().filter(mapping -> mapping.contains(address)).toList();
    return found.size() == 1 ? source.sliceOffset() + found.get(0).getFileBytesOffset(address) : null;
  }

  JsonObject describe(Address address, TaskMonitor monitor) throws Refusal, CancelledException {
    Long offset = offsetOf(address, monitor);
    if (offset == null) {
      MemoryBlock block = program.getMemory().getBlock(address);
      throw Refusal.invalid(Addresses.format(address) + " has no file offset: "
          + (block == null ? "it is in no segment." : "the file holds no bytes for it, in segment " + block.getName() + "."));
    }
    return Json.object("address", address, "file_offset", offset);
  }

  static long parse(String text) throws Refusal {
    if (!text.matches("0[xX]0*\\p{XDigit}{1,15}")) {
      throw Refusal.invalid("\"" + text + "\" is not a file offset. Write one as 0x1f40.");
    }
    return Long.parseLong(text.substring(2), 16);
  }

  Address addressOf(long offset, TaskMonitor monitor) throws Refusal, CancelledException {
    List<Address> found = mappings.get(monitor).stream()
        .map(mapping -> mapping.locateAddressForFileOffset(offset - source.sliceOffset()))
        .filter(Objects::nonNull)
        .toList();
    if (found.size() != 1) {
      throw Refusal.invalid("File offset 0x" + Long.toHexString(offset) + (found.isEmpty()
          ? " is not loaded at any address."
          : " is loaded at several addresses: " + String.join(", ", found.stream().map(Addresses::format).toList()) + "."));
    }
    return found.get(0);
  }

  /** A loader may add bytes from other files, or from none; those have no offset in the target. */
  private List<MemoryBlockSourceInfo> readMappings(TaskMonitor monitor) throws Refusal, CancelledException {
    List<FileBytes> targets = new ArrayList<>();
    for (FileBytes file : program.getMemory().getAllFileBytes()) {
      if (file.getFileOffset() == 0
          && MemoryReader.sha256(file.getSize(), file::getOriginalBytes, monitor).equals(source.importedSha256())) {
        targets.add(file);
      }
    }
    return MemoryReader.blocks(program).stream()
        .filter(MemoryBlock::isInitialized)
        .flatMap(block -> block.getSourceInfos().stream())
        .filter(mapping -> mapping.getFileBytes().filter(targets::contains).isPresent())
        .toList();
  }
}
