package rea.bridge;

import ghidra.app.util.demangler.gnu.GnuDemanglerNativeProcess;
import ghidra.framework.options.Options;
import java.io.PrintWriter;
import java.lang.reflect.Field;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;

/**
 * Watches the processes that demangle C++ names. Ghidra leaves a name mangled if one takes three
 * seconds by the clock, and every later name too if one dies.
 */
final class Demanglers {
  private static final Duration LIMIT = Duration.ofSeconds(3);
  private static final Duration TICK = Duration.ofMillis(250);
  private static final String CLOCK_LIMIT_OPTION = "Demangler GNU.Timeout (seconds)";
  private static final long FROZEN_SECONDS = 300;
  private static final Field RUNNING = LostWork.field(GnuDemanglerNativeProcess.class, "processesByName");
  private static final Field PROCESS = LostWork.field(GnuDemanglerNativeProcess.class, "process");
  private static final Field WRITER = LostWork.field(GnuDemanglerNativeProcess.class, "writer");

  private final LostWork lost;
  private final Map<Process, Meter> meters = new HashMap<>();
  private final Future<?> checks;

  Demanglers(LostWork lost) {
    this.lost = lost;
    checks = ProcessorTime.every(TICK, this::check);
  }

  static boolean attached() {
    return RUNNING != null && PROCESS != null && WRITER != null;
  }

  /** Leaves Ghidra's own limit to end only a process that is frozen. */
  static void relaxClockLimit(Options analysis) {
    if (attached() && analysis.contains(CLOCK_LIMIT_OPTION)) {
      analysis.setLong(CLOCK_LIMIT_OPTION, FROZEN_SECONDS);
    }
  }

  /** Ghidra keeps its demanglers running, so any that has ended lost a name. */
  synchronized void finish() {
    checks.cancel(false);
    check();
    meters.forEach((process, meter) -> {
      if (meter.expired || process.isAlive()) {
        return;
      }
      if (meter.onOneName.isPositive()) { // some callers keep the limit by the clock
        lost.damaged("its demangler was stopped while it was busy with a name");
      } else {
        lost.ended("demangler", process);
      }
    });
  }

  private synchronized void check() {
    if (!attached()) {
      return;
    }
    for (GnuDemanglerNativeProcess demangler : running()) {
      if (LostWork.read(PROCESS, demangler) instanceof Process process && LostWork.read(WRITER, demangler) instanceof PrintWriter writer) {
        meters.computeIfAbsent(process, p -> new Meter(demangler, writer)).check(process);
      }
    }
  }

  private static List<GnuDemanglerNativeProcess> running() {
    try {
      return ((Map<?, ?>) LostWork.read(RUNNING, null)).values().stream().map(GnuDemanglerNativeProcess.class::cast).toList();
    } catch (RuntimeException e) {
      return List.of(); // Ghidra is changing the table just now
    }
  }

  /** Takes the place of a demangler's input, to see where one name ends and the next begins. */
  private final class Meter extends PrintWriter {
    private final GnuDemanglerNativeProcess demangler;
    private volatile boolean asked = true;
    private Duration start;
    private Duration onOneName = Duration.ZERO;
    private boolean expired;

    Meter(GnuDemanglerNativeProcess demangler, PrintWriter input) {
      super(input);
      this.demangler = demangler;
      try {
        WRITER.set(demangler, this);
      } catch (IllegalAccessException e) {
        throw new AssertionError(e);
      }
    }

    @Override
    public void flush() {
      asked = true;
      super.flush();
    }

    void check(Process process) {
      ProcessorTime.of(process).ifPresent(now -> {
        if (asked) {
          asked = false;
          start = now;
        }
        onOneName = now.minus(start);
        if (!expired && onOneName.compareTo(LIMIT) >= 0) {
          expired = true;
          lost.skipped();
          demangler.dispose();
        }
      });
    }
  }
}
