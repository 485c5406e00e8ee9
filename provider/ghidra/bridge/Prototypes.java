package rea.bridge;

import ghidra.app.plugin.core.datamgr.util.DataTypeArchiveUtility;
import ghidra.program.model.data.DataType;
import ghidra.program.model.data.DataTypeManager;
import ghidra.program.model.data.FileDataTypeManager;
import ghidra.program.model.data.FunctionDefinition;
import ghidra.program.model.listing.Program;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The prototypes in the type archives that Ghidra's analysis would apply to a program. They are read on a thread of their own. */
final class Prototypes {
  private static final String RUST_ARCHIVE = "rust-common";

  private final List<DataTypeManager> archives = new ArrayList<>();
  private final CompletableFuture<Map<String, List<FunctionDefinition>>> byName = new CompletableFuture<>();

  Prototypes(Program program) {
    List<String> names = new ArrayList<>(DataTypeArchiveUtility.getArchiveList(program));
    if (BareProgram.isRust(program) && !names.contains(RUST_ARCHIVE)) { // since 12.2, the list leaves it out
      names.add(RUST_ARCHIVE);
    }
    Main.thread("prototypes", () -> {
      try {
        byName.complete(read(names));
      } catch (Throwable t) {
        byName.completeExceptionally(t);
      }
    }).start();
  }

  private Map<String, List<FunctionDefinition>> read(List<String> names) throws IOException {
    Isolation.openTypeArchivesWithoutLocks();
    Map<String, List<FunctionDefinition>> found = new HashMap<>();
    for (String name : names) {
      var file = DataTypeArchiveUtility.findArchiveFile(name);
      if (file != null) { // a build from source has none for Windows
        DataTypeManager archive = FileDataTypeManager.openFileArchive(file, false);
        archives.add(archive);
        archive.getAllFunctionDefinitions().forEachRemaining(f -> found.computeIfAbsent(f.getName(), key -> new ArrayList<>()).add(f));
      }
    }
    return found;
  }

  /** Returns null unless the archives agree on one. As in Ghidra, a name may have one more underscore. */
  FunctionDefinition of(String name) {
    List<FunctionDefinition> found = byName.join().get(name);
    if (found == null && name.startsWith("_")) {
      found = byName.join().get(name.substring(1));
    }
    return found != null && found.stream().allMatch(found.get(0)::isEquivalent) ? found.get(0) : null;
  }

  List<DataTypeManager> archives() {
    byName.join();
    return archives;
  }

  /** Returns the archive's type that a program's type was copied from, or null. */
  DataType original(DataType copy) {
    byName.join();
    return archives.stream().map(archive -> archive.getDataType(copy.getDataTypePath())).filter(type -> type != null).findFirst().orElse(null);
  }
}
