package rea.bridge;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import ghidra.program.database.mem.FileBytes;
import ghidra.program.model.address.Address;
import ghidra.program.model.address.SegmentedAddress;
import ghidra.program.model.lang.Register;
import ghidra.program.model.lang.RegisterValue;
import ghidra.program.model.listing.Program;
import ghidra.program.model.listing.ProgramContext;
import ghidra.program.model.mem.MemoryBlock;
import ghidra.program.model.mem.MemoryBlockSourceInfo;
import ghidra.program.model.reloc.Relocation;
import ghidra.util.exception.CancelledException;
import ghidra.util.task.TaskMonitor;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedSet;
import java.util.TreeSet;

/** How the loader laid the file out in memory. */
final class LoadImage {
  private LoadImage() {}

  static JsonObject observe(Program program, Source source, TaskMonitor monitor) throws Refusal, CancelledException {
    List<FileBytes> files = program.getMemory().getAllFileBytes();
    JsonArray sourceFiles = new JsonArray();
    for (FileBytes file : files) {
      sourceFiles.add(Json.object(
          "name", file.getFilename(),
          "size", file.getSize(),
          "original_sha256", MemoryReader.sha256(file.getSize(), file::getOriginalBytes, monitor),
          "modified_sha256", MemoryReader.sha256(file.getSize(), file::getModifiedBytes, monitor)));
    }
    JsonArray mappings = new JsonArray();
    for (MemoryBlock block : MemoryReader.blocks(program)) {
      for (MemoryBlockSourceInfo mapping : block.getSourceInfos()) {
        Integer file = mapping.getFileBytes().map(files::indexOf).orElse(null);
        mappings.add(Json.object(
            "block", block.getName(),
            "start", mapping.getMinAddress(),
            "end", mapping.getMaxAddress(),
            "address_space", block.getStart().getAddressSpace().getName(),
            "initialized", block.isInitialized(),
            "loaded", block.isLoaded(),
            "overlay", block.isOverlay(),
            "length", mapping.getLength(),
            "source_file_index", file,
            "file_offset", file == null ? null : source.sliceOffset() + mapping.getFileBytesOffset(),
            "sha256", block.isInitialized() ? digest(program, mapping, monitor) : null));
      }
    }
    SortedSet<Address> entries = new TreeSet<>();
    program.getSymbolTable().getExternalEntryPointIterator().forEach(entries::add);
    return Json.object(
        "executable_format", program.getExecutableFormat(),
        "language_id", program.getLanguageID().getIdAsString(),
        "compiler_spec_id", program.getCompilerSpec().getCompilerSpecID().getIdAsString(),
        "image_base", program.getImageBase(),
        "default_address_space", program.getAddressFactory().getDefaultAddressSpace().getName(),
        "source_files", sourceFiles,
        "mappings", mappings,
        "relocations", relocations(program, monitor),
        "entry_points", entries,
        "entry_context", entryContext(program.getProgramContext(), entries, monitor));
  }

  private static String digest(Program program, MemoryBlockSourceInfo mapping, TaskMonitor monitor) throws Refusal, CancelledException {
    return MemoryReader.sha256(mapping.getLength(), (offset, buffer) -> {
      byte[] bytes = MemoryReader.read(program, mapping.getMinAddress().add(offset), buffer.length);
      System.arraycopy(bytes, 0, buffer, 0, buffer.length);
    }, monitor);
  }

  private static JsonArray relocations(Program program, TaskMonitor monitor) throws Refusal, CancelledException {
    JsonArray rows = new JsonArray();
    for (Iterator<Relocation> all = program.getRelocationTable().getRelocations(); all.hasNext(); ) {
      monitor.checkCancelled();
      Relocation relocation = all.next();
      byte[] original = relocation.getBytes();
      long[] values = Objects.requireNonNullElse(relocation.getValues(), new long[0]);
      SegmentedAddress segmented = relocation.getAddress() instanceof SegmentedAddress address ? address : null;
      rows.add(Json.object(
          "address", relocation.getAddress(),
          "segment", segmented == null ? null : segmented.getSegment(),
          "offset", segmented == null ? null : segmented.getSegmentOffset(),
          "status", relocation.getStatus(),
          "type", relocation.getType(),
          "values", Arrays.stream(values).mapToObj(Long::toString).toList(),
          "original_bytes_hex", original,
          "memory_bytes_hex", original == null ? null : MemoryReader.read(program, relocation.getAddress(), original.length)));
    }
    return rows;
  }

  /** The decoder's mode flags are many and mostly zero, so only those that are set are listed. */
  private static JsonArray entryContext(ProgramContext context, SortedSet<Address> entries, TaskMonitor monitor) throws CancelledException {
    List<Register> registers = Arrays.stream(context.getRegistersWithValues())
        .filter(register -> register.isProcessorContext() != register.isBaseRegister())
        .sorted(Comparator.comparing(Register::getName))
        .toList();
    JsonArray rows = new JsonArray();
    for (Address entry : entries) {
      monitor.checkCancelled();
      JsonArray known = new JsonArray();
      Map<Register, RegisterValue> bases = new HashMap<>();
      for (Register register : registers) {
        RegisterValue base = bases.computeIfAbsent(register.getBaseRegister(), whole -> context.getRegisterValue(whole, entry));
        BigInteger value = base == null ? null : base.getRegisterValue(register).getUnsignedValue();
        if (value != null && (value.signum() != 0 || !register.isProcessorContext())) {
          known.add(Json.object("name", register.getName(), "value_hex", value.toString(16)));
        }
      }
      rows.add(Json.object("address", entry, "registers", known));
    }
    return rows;
  }
}
