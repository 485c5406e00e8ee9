package rea.bridge;

import ghidra.util.task.TaskMonitorAdapter;
import java.util.Collection;
import java.util.Set;

/** What the import is doing now. It cannot be cancelled: an unwanted analysis ends with the process. */
final class Progress extends TaskMonitorAdapter {
  record Status(String phase, String text) {}

  private volatile Status status = new Status("start", "starting Ghidra");
  private volatile Set<String> analyzerNames = Set.of();
  private volatile String analyzer = "";

  Status status() {
    return status;
  }

  void enter(String phase, String text) {
    status = new Status(phase, text);
  }

  /** Ghidra announces each analyzer with a message that is just its name. */
  void expectAnalyzers(Collection<String> names) {
    analyzerNames = Set.copyOf(names);
  }

  /** The analyzer that started last. */
  String analyzer() {
    return analyzer;
  }

  @Override
  public void setMessage(String message) {
    if (message != null && !message.isBlank()) {
      enter(status.phase(), message);
      if (analyzerNames.contains(message)) {
        analyzer = message;
      }
    }
  }
}
