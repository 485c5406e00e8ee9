package rea.bridge;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Measures helper processes by the work that they get done, which load and pauses do not change. */
final class ProcessorTime {
  private static final ScheduledThreadPoolExecutor CLOCK =
      (ScheduledThreadPoolExecutor) Executors.newScheduledThreadPool(1, task -> Main.thread("clock", task));

  static {
    CLOCK.setRemoveOnCancelPolicy(true);
  }

  private ProcessorTime() {}

  /** Runs a check again and again. A pause of this whole process counts as one interval. */
  static Future<?> every(Duration interval, Runnable check) {
    return CLOCK.scheduleWithFixedDelay(check, interval.toMillis(), interval.toMillis(), TimeUnit.MILLISECONDS);
  }

  /** Empty if the process has gone, or this system does not tell. */
  static Optional<Duration> of(Process process) {
    return System.getProperty("os.name").startsWith("Mac") ? fromPs(process) : process.info().totalCpuDuration();
  }

  /** On macOS Java knows only its own time. There, ps prints minutes:seconds.hundredths. */
  private static Optional<Duration> fromPs(Process process) {
    try (var output = new ProcessBuilder("/bin/ps", "-o", "time=", "-p", Long.toString(process.pid())).start().getInputStream()) {
      return Optional.of(Duration.parse("PT" + new String(output.readAllBytes()).strip().replace(':', 'M') + "S"));
    } catch (IOException | RuntimeException e) {
      return Optional.empty();
    }
  }
}
