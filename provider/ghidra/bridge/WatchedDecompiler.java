package rea.bridge;

import ghidra.app.decompiler.DecompInterface;
import ghidra.app.decompiler.DecompileCallback;
import ghidra.app.decompiler.DecompileException;
import ghidra.app.decompiler.DecompileProcess;
import ghidra.app.decompiler.DecompileProcessFactory;
import ghidra.framework.Application;
import ghidra.framework.OSFileNotFoundException;
import ghidra.framework.Platform;
import ghidra.program.model.listing.Program;
import ghidra.program.model.pcode.ByteIngest;
import ghidra.program.model.pcode.CachedEncoder;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Field;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Future;

/** A decompiler process whose time limit counts processor time, and that tells LostWork how it failed. */
public final class WatchedDecompiler extends DecompileProcess {
  private static final Duration TICK = Duration.ofSeconds(1);
  /** A process that does no work for this many ticks is frozen, and is killed. */
  private static final int FROZEN_TICKS = 120;
  private static final int NO_LIMIT = 0;
  private static final Field PROCESS = LostWork.field(DecompileProcess.class, "nativeProcess");

  private interface Exchange {
    void run() throws IOException, DecompileException;
  }

  private volatile boolean expired;

  public WatchedDecompiler() {
    super(executable());
  }

  private static String executable() {
    try {
      return Application.getOSFile("decompile" + Platform.CURRENT_PLATFORM.getExecutableExtension()).getAbsolutePath();
    } catch (OSFileNotFoundException e) {
      return null; // starting it then fails, with that reason
    }
  }

  static boolean attached() {
    return PROCESS != null && DecompileProcessFactory.get() instanceof WatchedDecompiler;
  }

  @Override
  public void registerProgram(DecompileCallback callback, String processor, String compiler, String translator,
      String coreTypes, Program program) throws IOException, DecompileException {
    watch(NO_LIMIT, () -> super.registerProgram(callback, processor, compiler, translator, coreTypes, program));
  }

  @Override
  public void sendCommand(String command, ByteIngest response) throws IOException, DecompileException {
    watch(NO_LIMIT, () -> super.sendCommand(command, response));
  }

  @Override
  public void sendCommand1Param(String command, CachedEncoder parameter, ByteIngest response) throws IOException, DecompileException {
    watch(NO_LIMIT, () -> super.sendCommand1Param(command, parameter, response));
  }

  @Override
  public void sendCommand1Param(String command, String parameter, ByteIngest response) throws IOException, DecompileException {
    watch(NO_LIMIT, () -> super.sendCommand1Param(command, parameter, response));
  }

  @Override
  public void sendCommand2Params(String command, String first, String second, ByteIngest response) throws IOException, DecompileException {
    watch(NO_LIMIT, () -> super.sendCommand2Params(command, first, second, response));
  }

  @Override
  public void sendCommandTimeout(String command, int seconds, DecompInterface.EncodeDecodeSet coders) throws IOException, DecompileException {
    watch(seconds, () -> super.sendCommandTimeout(command, PROCESS == null ? seconds : NO_LIMIT, coders));
  }

  @Override
  public DisposeState getDisposeState() {
    return expired ? DisposeState.DISPOSED_ON_TIMEOUT : super.getDisposeState();
  }

  private synchronized void watch(int seconds, Exchange exchange) throws IOException, DecompileException {
    Future<?> checks = ProcessorTime.every(TICK, new Meter(Duration.ofSeconds(seconds)));
    try {
      exchange.run();
    } catch (IOException e) {
      if (expired || String.valueOf(e.getMessage()).startsWith("Response buffer size exceeded")) {
        LostWork.report(LostWork::skipped);
      } else if (getDisposeState() != DisposeState.DISPOSED_ON_CANCEL) {
        LostWork.report(lost -> lost.ended("decompiler", process()));
      }
      if (expired) {
        throw new DecompileException("process", "timeout");
      }
      throw e;
    } finally {
      checks.cancel(false);
    }
  }

  private Process process() {
    return (Process) LostWork.read(PROCESS, this);
  }

  /** Counts the work on one command: the decompiler's, and that of the thread that answers its queries. */
  private final class Meter implements Runnable {
    private final Duration limit;
    private final long caller = Thread.currentThread().threadId();
    // Counting starts at the first tick, so that the many quick commands cost nothing.
    private Duration first;
    private Duration last;
    private int idleTicks;

    Meter(Duration limit) {
      this.limit = limit;
    }

    @Override
    public void run() {
      Process process = process();
      if (process == null || !process.isAlive()) {
        return;
      }
      Optional<Duration> used = ProcessorTime.of(process)
          .map(time -> time.plusNanos(ManagementFactory.getThreadMXBean().getThreadCpuTime(caller)));
      idleTicks = used.isEmpty() || used.get().equals(last) ? idleTicks + 1 : 0;
      last = used.orElse(last);
      first = first == null ? last : first;
      if (idleTicks >= FROZEN_TICKS) {
        process.destroyForcibly();
      } else if (limit.isPositive() && last != null && last.minus(first).compareTo(limit) >= 0) {
        expired = true;
        dispose();
      }
    }
  }
}
