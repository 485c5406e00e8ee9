package rea.bridge;

import ghidra.app.decompiler.DecompileProcess;
import ghidra.util.timer.GTimer;
import ghidra.util.timer.GTimerMonitor;
import java.io.IOException;
import java.lang.reflect.Field;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;

/**
 * Notices when an analyzer's decompiler times out, crashes or is killed. Ghidra then skips that
 * function without a word, so the only traces are in its private timer and in the JDK's private
 * table of child processes. A release that keeps either elsewhere goes unwatched.
 */
final class LostWork {
  private static final int SIGKILL_STATUS = 128 + 9;
  /** Ghidra ends its own helpers with SIGTERM. */
  private static final int SIGTERM_STATUS = 128 + 15;
  /** Ghidra watches a new decompiler for 200 ms itself. */
  private static final long POLL_MILLISECONDS = 50;

  private final Log log;
  private final Progress progress;
  private final Thread poller = Main.thread("helpers", this::watchProcesses);
  private final Map<GTimerMonitor, String> analyzerByDeadline = new ConcurrentHashMap<>();
  private final SortedSet<String> unfinished = new ConcurrentSkipListSet<>();

  private LostWork(Log log, Progress progress) {
    this.log = log;
    this.progress = progress;
  }

  static LostWork watch(Log log, Progress progress) {
    LostWork watcher = new LostWork(log, progress);
    watcher.watchDeadlines();
    watcher.poller.start();
    return watcher;
  }

  /** Stops watching, and returns the analyzers that skipped a function. */
  SortedSet<String> finish() {
    poller.interrupt();
    analyzerByDeadline.forEach((deadline, analyzer) -> {
      if (deadline.didRun()) {
        unfinished.add(analyzer);
      }
    });
    return unfinished;
  }

  private void watchDeadlines() {
    try {
      Field timer = GTimer.class.getDeclaredField("timer");
      timer.setAccessible(true);
      timer.set(null, new Timer("GTimer", true) {
        @Override
        public void schedule(TimerTask task, long delay) {
          if (task instanceof GTimerMonitor deadline && calledByDecompiler()) {
            analyzerByDeadline.keySet().removeIf(GTimerMonitor::wasCancelled);
            analyzerByDeadline.put(deadline, progress.analyzer());
          }
          super.schedule(task, delay);
        }
      });
    } catch (ReflectiveOperationException | IllegalArgumentException e) {
      e.printStackTrace();
    }
  }

  private static boolean calledByDecompiler() {
    return StackWalker.getInstance().walk(frames ->
        frames.anyMatch(frame -> frame.getClassName().equals(DecompileProcess.class.getName())));
  }

  private void watchProcesses() {
    try {
      Field table = Class.forName("java.lang.ProcessHandleImpl").getDeclaredField("completions");
      table.setAccessible(true);
      Set<Object> seen = new HashSet<>();
      for (Map<?, ?> exits = (Map<?, ?>) table.get(null);; Thread.sleep(POLL_MILLISECONDS)) {
        exits.forEach((pid, exit) -> {
          if (seen.add(exit)) {
            awaitExit((Long) pid, (CompletableFuture<?>) exit);
          }
        });
      }
    } catch (ReflectiveOperationException e) {
      e.printStackTrace();
    } catch (InterruptedException e) {
      // The analysis is over.
    }
  }

  /** A kill, as by the kernel when memory is short, says nothing about the target, so that analysis is not kept. */
  private void awaitExit(long pid, CompletableFuture<?> exit) {
    String analyzer = progress.analyzer();
    boolean decompiler = ProcessHandle.of(pid).flatMap(process -> process.info().command()).orElse("").endsWith("/decompile");
    exit.thenApply(Integer.class::cast).thenAccept(status -> {
      if (status == SIGKILL_STATUS) {
        log.noteHostFault(new IOException("one of Ghidra's helper processes was killed"));
      } else if (decompiler && status != 0 && status != SIGTERM_STATUS) {
        unfinished.add(analyzer);
      }
    });
  }
}
