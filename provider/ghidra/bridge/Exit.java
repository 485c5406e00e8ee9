package rea.bridge;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;

/** Ends the process and leaves nothing behind, since whoever started it may be dead. */
final class Exit {
  /** Named by a property, so that a bridge started by hand never deletes a working directory. */
  static final Path SCRATCH = Path.of(System.getProperty("rea.scratch"));

  private Exit() {}

  static synchronized void now(int status) {
    try {
      killChildren();
      // An analysis that is still running may add a file meanwhile.
      for (int tries = 0; tries < 3 && Files.exists(SCRATCH); tries++) {
        delete(SCRATCH.toFile());
      }
      killChildren();
    } finally {
      // Shutdown hooks would only tidy what is already gone.
      Runtime.getRuntime().halt(status);
    }
  }

  private static void killChildren() {
    ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
  }

  private static void delete(File file) {
    File[] children = Files.isSymbolicLink(file.toPath()) ? null : file.listFiles();
    if (children != null) {
      for (File child : children) {
        delete(child);
      }
    }
    file.delete();
  }
}
