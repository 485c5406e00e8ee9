package rea.bridge;

import generic.jar.ResourceFile;
import ghidra.app.plugin.core.datamgr.util.DataTypeArchiveUtility;
import ghidra.app.util.importer.LibrarySearchPathManager;
import ghidra.app.util.importer.ProgramLoader;
import ghidra.framework.preferences.Preferences;
import ghidra.framework.store.db.PackedDatabase;
import java.io.File;
import java.io.IOException;

/**
 * Keeps Ghidra to the target and its own installation. The Go side has already given it an empty
 * home folder, an empty PATH and none of the user's variables.
 */
final class Isolation {
  private Isolation() {}

  static void apply(ProgramLoader.Builder loader) throws IOException {
    // A target can name a library by an absolute path, which an empty search path does not stop.
    LibrarySearchPathManager.setLibraryPaths(new String[0]);
    loader.addLoaderArg("-loader-libraryLoadDepth", "0");
    // An empty list would mean the default one.
    Preferences.setProperty("ExternalDebugFiles.providers", "disabled://.");
    openTypeArchivesWithoutLocks();
  }

  /**
   * Unless a folder above an archive holds a marker, Ghidra writes lock files beside the archive,
   * and does without its types if it cannot. So each archive is given a parent that has the marker.
   */
  static void openTypeArchivesWithoutLocks() throws IOException {
    File marked = new File("read-only").getAbsoluteFile();
    marked.mkdir();
    new File(marked, PackedDatabase.READ_ONLY_DIRECTORY_LOCK_FILE).createNewFile();
    DataTypeArchiveUtility.GHIDRA_ARCHIVES.replaceAll((name, archive) -> new ResourceFile(archive.getFile(false)) {
      @Override
      public ResourceFile getParentFile() {
        return new ResourceFile(marked);
      }

      @Override
      public ResourceFile getCanonicalFile() {
        return this;
      }
    });
  }
}
