package rea.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import com.google.gson.JsonObject;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What lies at each address of the target, as atlas.go writes it. The tables are searched where they
 * lie, so that a million symbols cost no more to open than ten.
 */
final class Atlas {
  static final class Block {
    long start;
    long size;
    /** Its bytes are the next in the file of memory. */
    boolean filled;
    boolean writable;
    boolean executable;
    /** It holds nothing but C strings. */
    boolean literals;
  }

  /** Rows of numbers, in unsigned order of the first. */
  private record Table(LongBuffer cells, int width) {
    int size() {
      return cells.limit() / width;
    }

    long get(int row, int column) {
      return cells.get(row * width + column);
    }

    /** The last row whose first number is at most key, or -1. */
    int floor(long key) {
      int low = 0;
      for (int high = size(); low < high;) {
        int middle = (low + high) >>> 1;
        if (Long.compareUnsigned(get(middle, 0), key) <= 0) {
          low = middle + 1;
        } else {
          high = middle;
        }
      }
      return low - 1;
    }

    int find(long key) {
      int row = floor(key);
      return row >= 0 && get(row, 0) == key ? row : -1;
    }

    /** The second numbers of the rows whose first is key. */
    long[] all(long key) {
      int last = find(key);
      int first = last;
      while (first > 0 && get(first - 1, 0) == key) {
        first--;
      }
      return last < 0 ? new long[0] : IntStream.rangeClosed(first, last).mapToLong(row -> get(row, 1)).toArray();
    }

    /** The row whose first number is a start, and whose second is a length, that holds key; or -1. */
    int around(long key) {
      int row = floor(key);
      return row >= 0 && Long.compareUnsigned(key - get(row, 0), Math.max(1, get(row, 1))) < 0 ? row : -1;
    }
  }

  /** A place is an address, or else an import, which is counted from 1. */
  record Place(long address, int imported) {}

  /** onward is where a function leads that does nothing but jump; otherwise null. */
  record Routine(long entry, boolean noReturn, int purge, Place onward, long[] parts) {
    long size() {
      return IntStream.range(0, parts.length / 2).mapToLong(i -> parts[2 * i + 1] - parts[2 * i]).sum();
    }
  }

  record Symbol(long address, long size, String name) {}

  record Imported(String name, String library, boolean function, boolean noReturn) {}

  record Pointer(long address, Place target, boolean slot) {}

  static final Path MEMORY = Path.of("memory");
  private static final List<String> ENCODINGS = List.of("US-ASCII", "UTF-8", "UTF-16", "UTF-32");

  String format;
  String language;
  String compilerSpec;
  /** As Ghidra's loaders name it, since some of its analyzers and demanglers ask. */
  String compiler;
  long base;
  /** Where the first import is given an address, as Ghidra's ELF and Mach-O loaders do; 0 for none. */
  long placeholders;
  /** Set where Ghidra's analysis would recover the parameters of every function. Only then are the calls listed. */
  boolean recoverParameters;
  List<Block> blocks;

  private transient Table routines;
  private transient Table ownParts;
  private transient Table parts;
  private transient Table symbols;
  private transient Table imports;
  private transient Table pointers;
  private transient Table texts;
  private transient Table uses;
  private transient Table calls;
  private transient ByteBuffer names;

  static Atlas read(JsonObject header) throws IOException {
    Atlas atlas = new Gson().fromJson(header, Atlas.class);
    Path file = Path.of("atlas");
    ByteBuffer rest = ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.LITTLE_ENDIAN);
    Files.delete(file);
    atlas.routines = table(rest, 5);
    atlas.ownParts = table(rest, 3);
    atlas.parts = table(rest, 3);
    atlas.symbols = table(rest, 3);
    atlas.imports = table(rest, 4);
    atlas.pointers = table(rest, 4);
    atlas.texts = table(rest, 4);
    atlas.uses = table(rest, 2);
    atlas.calls = table(rest, 2);
    atlas.names = rest.slice().order(ByteOrder.LITTLE_ENDIAN);
    return atlas;
  }

  private static Table table(ByteBuffer rest, int width) {
    int bytes = Math.toIntExact(rest.getLong() * width * Long.BYTES);
    LongBuffer cells = rest.slice(rest.position(), bytes).order(ByteOrder.LITTLE_ENDIAN).asLongBuffer();
    rest.position(rest.position() + bytes);
    return new Table(cells, width);
  }

  /** A cell that stands for a name holds its offset and, in the lower half, its length. */
  private String name(long cell) {
    return new String(names.array(), names.arrayOffset() + (int) (cell >>> 32), (int) cell, UTF_8);
  }

  Block blockAround(long address) {
    return blocks.stream().filter(block -> Long.compareUnsigned(address - block.start, block.size) < 0).findFirst().orElse(null);
  }

  Routine routineAt(long entry) {
    int row = routines.find(entry);
    if (row < 0) {
      return null;
    }
    int last = ownParts.floor(entry);
    int first = last;
    while (first > 0 && ownParts.get(first - 1, 0) == entry) {
      first--;
    }
    long[] bounds = new long[2 * (last - first + 1)];
    for (int i = 0; i < bounds.length; i++) {
      bounds[i] = ownParts.get(first + i / 2, 1 + i % 2);
    }
    Place onward = new Place(routines.get(row, 3), (int) routines.get(row, 4));
    return new Routine(entry, routines.get(row, 1) != 0, (int) routines.get(row, 2), onward.equals(new Place(0, 0)) ? null : onward, bounds);
  }

  Routine routineAround(long address) {
    int row = parts.around(address);
    return row < 0 ? null : routineAt(parts.get(row, 2));
  }

  /** Where the next function's code starts after an address, or 0. */
  long nextPart(long address) {
    int row = parts.floor(address) + 1;
    return row < parts.size() ? parts.get(row, 0) : 0;
  }

  Symbol symbolAround(long address) {
    int row = symbols.around(address);
    return row < 0 ? null : new Symbol(symbols.get(row, 0), symbols.get(row, 1), name(symbols.get(row, 2)));
  }

  Symbol symbolAt(long address) {
    return symbols.find(address) < 0 ? null : symbolAround(address);
  }

  int importCount() {
    return imports.size();
  }

  Imported imported(int number) {
    int row = number - 1;
    return new Imported(name(imports.get(row, 0)), name(imports.get(row, 1)), imports.get(row, 2) != 0, imports.get(row, 3) != 0);
  }

  Pointer pointerAround(long address, int size) {
    int row = pointers.floor(address);
    return row < 0 || Long.compareUnsigned(address - pointers.get(row, 0), size) >= 0 ? null
        : new Pointer(pointers.get(row, 0), new Place(pointers.get(row, 1), (int) pointers.get(row, 2)), pointers.get(row, 3) != 0);
  }

  Outline.Text textAround(long address) {
    int row = texts.around(address);
    if (row < 0) {
      return null;
    }
    Outline.Text text = new Outline.Text();
    text.address = texts.get(row, 0);
    text.length = (int) texts.get(row, 1);
    text.encoding = ENCODINGS.get((int) texts.get(row, 2));
    text.terminated = texts.get(row, 3) != 0;
    return text;
  }

  boolean isUsed(long address) {
    return uses.find(address) >= 0;
  }

  /** A few of the instructions that read an address, the last in the file first. */
  long[] readers(long address) {
    return Arrays.stream(uses.all(address)).filter(reader -> reader != 0).toArray();
  }

  /** The entries of the functions that one calls or jumps to. */
  long[] callees(long entry) {
    return calls.all(entry);
  }
}
