package rea.bridge;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import ghidra.program.model.address.Address;
import ghidra.program.model.address.AddressRange;
import ghidra.program.model.address.AddressRangeImpl;
import ghidra.program.model.address.AddressSpace;
import ghidra.program.model.listing.Function;
import ghidra.program.model.listing.Program;
import ghidra.program.model.mem.MemoryBlock;
import ghidra.util.exception.CancelledException;
import ghidra.util.task.TaskMonitor;
import java.util.HexFormat;

/** One page of search_bytes. Go has parsed the pattern, and turns "next" into a cursor. */
final class ByteSearch {
  private final Program program;
  private final FileOffsets offsets;
  private final byte[] bytes;
  private final byte[] mask;
  private final int limit;
  private final JsonArray matches = new JsonArray();
  private Address next;

  ByteSearch(Program program, FileOffsets offsets, JsonObject parameters) throws Refusal {
    this.program = program;
    this.offsets = offsets;
    bytes = HexFormat.of().parseHex(Json.text(parameters, "bytes"));
    mask = HexFormat.of().parseHex(Json.text(parameters, "mask"));
    limit = Json.required(parameters, "limit").getAsInt();
  }

  /** Each of start, end and resume may be null. */
  JsonObject run(Address start, Address end, Address resume, TaskMonitor monitor) throws Refusal, CancelledException {
    AddressRange bounds = bounds(start, end);
    JsonArray blocks = new JsonArray();
    JsonArray uninitialized = new JsonArray();
    JsonArray notLoaded = new JsonArray();
    long searched = 0;
    for (MemoryBlock block : MemoryReader.blocks(program)) {
      AddressRange range = bounds == null ? block.getAddressRange() : bounds.intersect(block.getAddressRange());
      if (range == null) {
        continue;
      }
      JsonObject row = Json.object(
          "segment", block.getName(), "start", range.getMinAddress(), "end", range.getMaxAddress(), "bytes", range.getLength());
      if (bounds == null && (block.isOverlay() || !block.isLoaded())) {
        notLoaded.add(row);
      } else if (!block.isInitialized()) {
        uninitialized.add(row);
      } else {
        blocks.add(row);
        searched += range.getLength();
        if (next == null && (resume == null || resume.compareTo(range.getMaxAddress()) <= 0)) {
          scan(block, resume != null && range.contains(resume) ? resume : range.getMinAddress(), range.getMaxAddress(), monitor);
        }
      }
    }
    return Json.object(
        "matches", matches,
        "searched", Json.object("blocks", blocks, "bytes", searched, "skipped_uninitialized", uninitialized, "skipped_not_loaded", notLoaded),
        "next", next);
  }

  private static AddressRange bounds(Address start, Address end) throws Refusal {
    if (start == null && end == null) {
      return null;
    }
    AddressSpace space = (start != null ? start : end).getAddressSpace();
    Address first = start != null ? start : space.getMinAddress();
    Address last = end != null ? end : space.getMaxAddress();
    if (!first.getAddressSpace().equals(last.getAddressSpace()) || first.compareTo(last) > 0) {
      throw Refusal.invalid("\"start\" and \"end\" must be in one address space, with \"start\" first.");
    }
    return new AddressRangeImpl(first, last);
  }

  private void scan(MemoryBlock block, Address first, Address last, TaskMonitor monitor) throws Refusal, CancelledException {
    long length = last.subtract(first) + 1;
    for (long offset = 0; offset + bytes.length <= length; offset += MemoryReader.CHUNK) {
      monitor.checkCancelled();
      // Chunks overlap by one byte less than the pattern, so that each match is in exactly one.
      byte[] chunk = MemoryReader.read(program, first.add(offset), Math.min(MemoryReader.CHUNK + bytes.length - 1, length - offset));
      for (int i = indexIn(chunk, 0); i >= 0; i = indexIn(chunk, i + 1)) {
        Address address = first.add(offset + i);
        if (matches.size() == limit) {
          next = address;
          return;
        }
        Function function = Resolver.containing(program, address);
        matches.add(Json.object(
            "address", address,
            "segment", block.getName(),
            "file_offset", offsets.offsetOf(address, monitor),
            "procedure", function == null ? null : Json.object("address", function.getEntryPoint(), "name", function.getName(true))));
      }
    }
  }

  private int indexIn(byte[] chunk, int from) {
    for (int at = from; at + bytes.length <= chunk.length; at++) {
      int i = 0;
      while (i < bytes.length && ((chunk[at + i] ^ bytes[i]) & mask[i]) == 0) {
        i++;
      }
      if (i == bytes.length) {
        return at;
      }
    }
    return -1;
  }
}
