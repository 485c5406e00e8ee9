package rea.bridge;

import com.google.gson.JsonObject;
import ghidra.program.model.address.Address;
import ghidra.program.model.address.AddressRange;
import ghidra.program.model.listing.Program;
import ghidra.program.model.mem.MemoryAccessException;
import ghidra.program.model.mem.MemoryBlock;
import ghidra.util.exception.CancelledException;
import ghidra.util.task.TaskMonitor;
import java.io.IOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;

/** Reads loaded memory. */
final class MemoryReader {
  static final int CHUNK = 1 << 20;

  /** Fills a buffer with the bytes that start at an offset. */
  interface Chunks {
    void read(long offset, byte[] buffer) throws IOException, Refusal;
  }

  private MemoryReader() {}

  static List<MemoryBlock> blocks(Program program) {
    return Arrays.stream(program.getMemory().getBlocks()).sorted(Comparator.comparing(MemoryBlock::getStart)).toList();
  }

  static JsonObject readBytes(Program program, Address address, long requested) throws Refusal {
    byte[] bytes = read(program, address, requested);
    return Json.object(
        "address", address,
        "requested_bytes", requested,
        "returned_bytes", bytes.length,
        "bytes_hex", bytes,
        "complete", bytes.length == requested);
  }

  /** Stops at the first byte that is unmapped or uninitialised. */
  static byte[] read(Program program, Address address, long length) throws Refusal {
    AddressRange readable = program.getMemory().getAllInitializedAddressSet().getRangeContaining(address);
    if (readable == null) {
      return new byte[0];
    }
    long available = Math.min(length, readable.getMaxAddress().subtract(address) + 1);
    byte[] bytes = new byte[Math.toIntExact(available)];
    try {
      int count = bytes.length == 0 ? 0 : program.getMemory().getBytes(address, bytes);
      return count == bytes.length ? bytes : Arrays.copyOf(bytes, count);
    } catch (MemoryAccessException e) {
      throw new Refusal("execution_failure", "Ghidra could not read " + Addresses.format(address) + ": " + e.getMessage());
    }
  }

  static String sha256(long length, Chunks chunks, TaskMonitor monitor) throws Refusal, CancelledException {
    try {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      for (long offset = 0; offset < length; offset += CHUNK) {
        monitor.checkCancelled();
        byte[] buffer = new byte[(int) Math.min(CHUNK, length - offset)];
        chunks.read(offset, buffer);
        digest.update(buffer);
      }
      return HexFormat.of().formatHex(digest.digest());
    } catch (IOException | NoSuchAlgorithmException e) {
      throw new Refusal("execution_failure", "Ghidra could not read the program's bytes: " + e.getMessage());
    }
  }
}
