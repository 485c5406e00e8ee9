package rea.bridge;

import java.io.IOException;
import java.lang.reflect.Field;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Notices when a decompiler or demangler is killed during analysis, as by the kernel when memory is
 * short. Ghidra skips that function without a word, and the poorer program would be stored for good.
 * Only the JDK's private table of child processes has their exit statuses.
 */
final class KilledHelpers {
  /** Ghidra ends its own helpers with SIGTERM. */
  private static final Integer SIGKILL_STATUS = 128 + 9;
  /** Ghidra watches a new decompiler for 200 ms itself. */
  private static final long POLL_MILLISECONDS = 50;

  private KilledHelpers() {}

  /** Reports to the log until the returned thread is interrupted. */
  static Thread watch(Log log) {
    Thread thread = Main.thread("helpers", () -> {
      try {
        Field table = Class.forName("java.lang.ProcessHandleImpl").getDeclaredField("completions");
        table.setAccessible(true);
        Set<Object> seen = new HashSet<>();
        for (Map<?, ?> children = (Map<?, ?>) table.get(null);; Thread.sleep(POLL_MILLISECONDS)) {
          children.values().stream().filter(seen::add).forEach(exit -> ((CompletableFuture<?>) exit).thenAccept(status -> {
            if (SIGKILL_STATUS.equals(status)) {
              log.noteHostFault(new IOException("one of Ghidra's helper processes was killed"));
            }
          }));
        }
      } catch (ReflectiveOperationException | InterruptedException e) {
        // The analysis is over, or this JDK keeps the table elsewhere.
      }
    });
    thread.start();
    return thread;
  }
}
