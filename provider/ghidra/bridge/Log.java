package rea.bridge;

import ghidra.app.decompiler.DecompileProcess;
import ghidra.app.plugin.core.analysis.AutoAnalysisManager;
import ghidra.app.plugin.core.analysis.AutoAnalysisManagerListener;
import ghidra.framework.model.DomainObjectException;
import ghidra.util.DefaultErrorLogger;
import java.io.IOException;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Pattern;

/**
 * Ghidra's logger. It sends errors to standard error, and watches them: Ghidra reports a crashed
 * analyzer or a database that it cannot write nowhere else, and carries on.
 */
final class Log extends DefaultErrorLogger implements AutoAnalysisManagerListener {
  /** How AutoAnalysisManager begins its report of a crash; the name and " - " follow. */
  private static final String ANALYZER_CRASH = "Analysis Task: ";
  private static final Pattern DISK_FULL = Pattern.compile("No space left on device|Disk quota exceeded|not enough space on the disk");
  private static final Pattern UNOPENED_ARCHIVE = Pattern.compile("Unexpected Error opening archive .*");

  private final SortedSet<String> failedAnalyzers = new TreeSet<>();
  private Throwable hostFault;

  synchronized SortedSet<String> failedAnalyzers() {
    return new TreeSet<>(failedAnalyzers);
  }

  /** The first logged fault that lies with this machine and not with the target, or null. */
  synchronized Throwable hostFault() {
    return hostFault;
  }

  synchronized void noteHostFault(Throwable fault) {
    if (hostFault == null) {
      hostFault = fault;
    }
  }

  private void noteFullDisk(Object message) {
    DISK_FULL.matcher(String.valueOf(message)).results().findFirst().ifPresent(sign -> noteHostFault(new IOException(sign.group())));
  }

  /** An analyzer that cannot open a type archive says so only in the manager's own log. */
  @Override
  public void analysisEnded(AutoAnalysisManager manager, boolean cancelled) {
    noteFullDisk(manager.getMessageLog());
    UNOPENED_ARCHIVE.matcher(manager.getMessageLog().toString()).results().findFirst()
        .ifPresent(sign -> noteHostFault(new IOException(sign.group())));
  }

  /** Since Ghidra 12.2 a decompiler's warnings come here, on the thread that asked it. */
  @Override
  public void warn(Object originator, Object message) {
    if (originator instanceof DecompileProcess) {
      Decompilers.noteWarning(String.valueOf(message));
    } else {
      super.warn(originator, message);
    }
  }

  @Override
  public void error(Object originator, Object message) {
    super.error(originator, message);
    noteFullDisk(message);
    if (originator instanceof DecompileProcess) {
      noteHostFault(new IOException("the decompiler did not start: " + message));
    }
  }

  @Override
  public synchronized void error(Object originator, Object message, Throwable thrown) {
    super.error(originator, message, thrown);
    String text = String.valueOf(message);
    if (text.startsWith(ANALYZER_CRASH)) {
      failedAnalyzers.add(text.substring(ANALYZER_CRASH.length()).split(" - ", 2)[0]);
    }
    for (Throwable t = thrown; t != null; t = t.getCause()) {
      noteFullDisk(t.getMessage());
      if (t instanceof DomainObjectException || t instanceof OutOfMemoryError) {
        noteHostFault(t);
      }
    }
  }

  @Override
  public void info(Object originator, Object message) {}

  @Override
  public void debug(Object originator, Object message) {}

  @Override
  public void debug(Object originator, Object message, Throwable thrown) {}

  @Override
  public void trace(Object originator, Object message) {}

  @Override
  public void trace(Object originator, Object message, Throwable thrown) {}
}
