package rea.bridge;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.lang.management.ManagementFactory;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;

/**
 * Writes a class-data archive of the classes that this JVM has loaded, which later JVMs map instead
 * of parsing them. It runs here because this is the process that outlives the user's wait.
 */
final class ClassArchive {
  /** An archive must match the layout of objects, which the heap's size helps to decide, and the modules' rights. */
  private static final Pattern SHAPING_OPTION = Pattern.compile(
      "-Xmx|-XX:MaxRAM|-XX:.*(Compact|Compressed|ObjectAlignment|UnlockExperimental)|--enable-native-access");

  private ClassArchive() {}

  static void write() {
    String folder = System.getProperty("rea.archive.folder");
    if (folder == null) {
      return;
    }
    Path staged = Path.of(folder, "staged");
    Path lockFile = Path.of(folder, "archive.lock");
    try (FileChannel lock = FileChannel.open(lockFile, CREATE, WRITE)) {
      if (lock.tryLock() == null || exists(Path.of(folder))) {
        return;
      }
      try {
        restrict(lockFile);
        if (dump(staged)) {
          seal(staged);
        }
      } finally {
        Files.deleteIfExists(staged);
      }
    } catch (IOException | InterruptedException e) {
      // Without an archive Ghidra only starts more slowly.
      e.printStackTrace();
    }
  }

  private static boolean exists(Path folder) throws IOException {
    try (var archives = Files.newDirectoryStream(folder, "*.jsa")) {
      return archives.iterator().hasNext();
    }
  }

  private static boolean dump(Path staged) throws IOException, InterruptedException {
    // The list is still being written; the last line of a copy may be incomplete.
    List<String> classes = Files.readAllLines(Path.of("classes.txt"));
    Files.write(Path.of("archived.txt"), classes.subList(0, Math.max(0, classes.size() - 1)));

    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(option -> SHAPING_OPTION.matcher(option).lookingAt())
        .forEach(command::add);
    command.addAll(List.of("-Xshare:dump", "-XX:+UseG1GC", "-XX:-UsePerfData",
      "-XX:SharedClassListFile=archived.txt", "-XX:SharedArchiveFile=" + staged));
    return new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(Redirect.DISCARD)
        .start().waitFor() == 0;
  }

  /** Names the file by its checksum, which the Go side verifies before each use. */
  private static void seal(Path staged) throws IOException {
    CRC32C sum = new CRC32C();
    try (InputStream in = new CheckedInputStream(Files.newInputStream(staged), sum)) {
      in.transferTo(OutputStream.nullOutputStream());
    }
    restrict(staged);
    Files.move(staged, staged.resolveSibling("%08x.jsa".formatted(sum.getValue())), StandardCopyOption.ATOMIC_MOVE);
  }

  private static void restrict(Path file) throws IOException {
    if (file.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
    }
  }
}
