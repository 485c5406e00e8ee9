package rea.bridge;

import ghidra.app.decompiler.ClangTokenGroup;
import ghidra.app.decompiler.DecompInterface;
import ghidra.app.decompiler.DecompileOptions;
import ghidra.app.decompiler.DecompileResults;
import ghidra.program.model.address.Address;
import ghidra.program.model.listing.Function;
import ghidra.program.model.listing.Program;
import ghidra.program.model.pcode.HighFunction;
import ghidra.util.datastruct.LRUMap;
import ghidra.util.exception.CancelledException;
import ghidra.util.task.TaskMonitor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A few decompiler processes, started on demand and shared between requests. */
final class Decompilers {
  private static final int MAX_PROCESSES = 4;
  private static final int MAX_PAYLOAD_MEGABYTES = 1024;
  private static final int RECENT_TEXTS = 32;
  private static final int NO_TIMEOUT = 0;
  private static final Pattern WARNING = Pattern.compile("^ */\\* (WARNING\\b.*?)\\s*\\*/", Pattern.MULTILINE | Pattern.DOTALL);
  /** How Ghidra begins its message when it has lost the process, as opposed to a message from the process. */
  private static final String NO_REPLY = "Exception while decompiling";
  private static final ThreadLocal<List<String>> LOGGED_WARNINGS = new ThreadLocal<>();

  /** A decompiler gave no reply. That says nothing about the function, so it is a failure and never part of an answer. */
  static final class Lost extends RuntimeException {
    Lost(String message) {
      super(message);
    }

    @Override
    public String toString() {
      return getMessage();
    }
  }

  record Text(String code, List<String> warnings) {}

  record Decompiled(Text text, DecompileResults results) {
    HighFunction high() {
      return results.getHighFunction();
    }

    ClangTokenGroup markup() {
      return results.getCCodeMarkup();
    }
  }

  private final Program program;
  private final Supplier<DecompInterface> maker;
  private final Semaphore slots = new Semaphore(MAX_PROCESSES);
  private final Deque<DecompInterface> idle = new ConcurrentLinkedDeque<>();
  // Pseudocode is often asked for just after a dossier. Only text is kept, since a syntax tree can be huge.
  private final Map<Address, Text> recent = Collections.synchronizedMap(new LRUMap<>(RECENT_TEXTS));
  // rea stores no refusal, so each search of all pseudocode asks about these functions again.
  private final Map<Address, Refusal> undecompilable = new ConcurrentHashMap<>();

  Decompilers(Program program) {
    this(program, DecompInterface::new);
  }

  Decompilers(Program program, Supplier<DecompInterface> maker) {
    this.program = program;
    this.maker = maker;
  }

  static void noteWarning(String warning) {
    List<String> logged = LOGGED_WARNINGS.get();
    if (logged != null) {
      logged.add(warning.replaceFirst("^Decompiler: ", "WARNING: "));
    }
  }

  /** An edit anywhere can change any function's text. */
  void forgetTexts() {
    recent.clear();
    undecompilable.clear();
  }

  /** Returns null for a function with no code. */
  Text text(Function function, TaskMonitor monitor) throws Refusal, CancelledException {
    Text known = recent.get(function.getEntryPoint());
    if (known != null) {
      return known;
    }
    Refusal refusal = undecompilable.get(function.getEntryPoint());
    if (refusal != null) {
      throw refusal;
    }
    try {
      Decompiled decompiled = decompile(function, monitor);
      return decompiled == null ? null : decompiled.text();
    } catch (Refusal e) {
      undecompilable.put(function.getEntryPoint(), e);
      throw e;
    }
  }

  /** Returns null for a function with no code. */
  Decompiled decompile(Function function, TaskMonitor monitor) throws Refusal, CancelledException {
    if (!Code.instructions(function).iterator().hasNext()) {
      return null;
    }
    List<String> logged = new ArrayList<>();
    DecompileResults results = run(function, logged, monitor);
    if (!results.decompileCompleted()) {
      // A process that was killed, or that an earlier function left unsound, says nothing about this one.
      stopIdle();
      logged.clear();
      results = run(function, logged, monitor);
    }
    Function rebound = results.getHighFunction() == null ? null : StrayVariables.rebound(function, results.getHighFunction());
    if (rebound != null) {
      logged.clear();
      results = run(rebound, logged, monitor);
    }
    String message = Objects.toString(results.getErrorMessage(), "").strip();
    if (!results.decompileCompleted() || results.getCCodeMarkup() == null) {
      if (message.isEmpty() || message.startsWith(NO_REPLY)) {
        throw new Lost("the decompiler was lost twice on " + function.getName(true) + ". " + message);
      }
      throw new Refusal("undecompilable", "Ghidra could not decompile " + function.getName(true) + ": " + message);
    }
    // Ghidra ends lines in the host's way, and an answer is the same on every host.
    String code = results.getDecompiledFunction().getC().replace(System.lineSeparator(), "\n");
    List<String> warnings = Stream.of(logged.stream(), message.lines(), WARNING.matcher(code).results().map(match -> match.group(1)))
        .flatMap(source -> source)
        .map(warning -> "The decompiler reported: " + warning.replaceAll("\\s+", " "))
        .distinct()
        .toList();
    Stream<String> strays = StrayVariables.of(function, results.getHighFunction()).stream()
        .map(stray -> "The annotations have a variable " + stray.getName() + ", which the decompiler does not find in this function.");
    Text text = new Text(code, Stream.concat(warnings.stream(), strays).toList());
    recent.put(function.getEntryPoint(), text);
    return new Decompiled(text, results);
  }

  private DecompileResults run(Function function, List<String> logged, TaskMonitor monitor) throws CancelledException {
    acquire(monitor);
    DecompInterface decompiler = idle.pollFirst();
    boolean reusable = false;
    try {
      if (decompiler == null) {
        decompiler = open();
      }
      LOGGED_WARNINGS.set(logged);
      DecompileResults results = decompiler.decompileFunction(function, NO_TIMEOUT, monitor);
      monitor.checkCancelled();
      reusable = results.decompileCompleted();
      return results;
    } finally {
      LOGGED_WARNINGS.remove();
      if (reusable) {
        idle.addFirst(decompiler);
      } else if (decompiler != null) {
        stop(decompiler);
      }
      slots.release();
    }
  }

  private void acquire(TaskMonitor monitor) throws CancelledException {
    try {
      while (!slots.tryAcquire(50, TimeUnit.MILLISECONDS)) {
        monitor.checkCancelled();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancelledException();
    }
  }

  private DecompInterface open() {
    // Without options the decompiler ignores read-only memory, and prints DAT_... for string literals.
    DecompileOptions options = new DecompileOptions();
    options.grabFromProgram(program);
    options.setMaxInstructions(Integer.MAX_VALUE);
    options.setMaxPayloadMBytes(MAX_PAYLOAD_MEGABYTES);
    DecompInterface decompiler = maker.get();
    decompiler.setOptions(options);
    decompiler.toggleJumpLoads(true);
    if (!decompiler.openProgram(program)) {
      String reason = decompiler.getLastMessage();
      stop(decompiler);
      throw new Lost("the decompiler did not start: " + reason);
    }
    return decompiler;
  }

  private static void stop(DecompInterface decompiler) {
    decompiler.closeProgram();
    decompiler.dispose();
  }

  private void stopIdle() {
    for (DecompInterface decompiler = idle.pollFirst(); decompiler != null; decompiler = idle.pollFirst()) {
      stop(decompiler);
    }
  }
}
