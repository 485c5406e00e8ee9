package rea.bridge;

import java.io.IOException;
import java.lang.reflect.Field;
import java.util.Set;
import java.util.SortedSet;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Judges the work that an analysis loses with a helper process, which Ghidra passes over in silence.
 * Using up a limit lies with the target, and is noted. A kill lies with the machine, and is an error.
 * A crash may lie with either, so the analysis is damaged: it answers, but is not kept.
 */
final class LostWork {
  /** Java reports a process that a signal ended as this plus the signal's number. */
  private static final int SIGNALLED = 128;
  /** SIGILL, SIGTRAP, SIGABRT, SIGBUS on Linux, SIGFPE, SIGBUS on macOS, and SIGSEGV. */
  private static final Set<Integer> CRASH_SIGNALS = Set.of(4, 5, 6, 7, 8, 10, 11);
  private static final int LAST_SIGNAL = 64;
  private static final long EXIT_WAIT_SECONDS = 10;

  /** Null outside the analysis: a question sees for itself that its decompiler failed. */
  private static volatile LostWork current;

  private final Log log;
  private final Progress progress;
  private final SortedSet<String> unfinished = new ConcurrentSkipListSet<>();
  private final SortedSet<String> damage = new ConcurrentSkipListSet<>();
  private final Demanglers demanglers = new Demanglers(this);

  /** Watches from now on. hooksFound is the Go side's judgement of Ghidra's classes, which doctor shows too. */
  LostWork(Log log, Progress progress, boolean hooksFound) {
    this.log = log;
    this.progress = progress;
    if (!hooksFound || !WatchedDecompiler.attached() || !Demanglers.attached()) {
      damaged("this Ghidra cannot be watched for work that it loses");
    }
    current = this;
  }

  static void report(Consumer<LostWork> event) {
    LostWork watcher = current;
    if (watcher != null) {
      event.accept(watcher);
    }
  }

  void finish() {
    demanglers.finish();
    current = null;
  }

  /** The analyzers that skipped something which used up its limit. */
  SortedSet<String> unfinished() {
    return unfinished;
  }

  /** The reasons why another analysis could come out differently. */
  SortedSet<String> damage() {
    return damage;
  }

  void skipped() {
    unfinished.add(progress.analyzer());
  }

  void damaged(String reason) {
    damage.add(reason);
  }

  /** A helper stopped answering. The process is null if it never started. */
  void ended(String helper, Process process) {
    if (process == null) {
      log.noteHostFault(new IOException("Ghidra's " + helper + " did not start, or was lost"));
    } else if (wasKilled(process)) {
      log.noteHostFault(new IOException("Ghidra's " + helper + " was killed"));
    } else {
      damaged("its " + helper + " crashed");
    }
  }

  private static boolean wasKilled(Process process) {
    try {
      int signal = process.waitFor(EXIT_WAIT_SECONDS, TimeUnit.SECONDS) ? process.exitValue() - SIGNALLED : 0;
      return signal > 0 && signal <= LAST_SIGNAL && !CRASH_SIGNALS.contains(signal);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  /** Returns a private field of Ghidra's, or null if this release has none of that name. */
  static Field field(Class<?> owner, String name) {
    try {
      Field field = owner.getDeclaredField(name);
      field.setAccessible(true);
      return field;
    } catch (NoSuchFieldException | RuntimeException e) {
      return null;
    }
  }

  static Object read(Field field, Object owner) {
    try {
      return field == null ? null : field.get(owner);
    } catch (IllegalAccessException e) {
      throw new AssertionError(e);
    }
  }
}
