package rea.bridge;

import ghidra.util.task.TaskMonitorAdapter;

/** What the import is doing now. It cannot be cancelled: an unwanted analysis ends with the process. */
final class Progress extends TaskMonitorAdapter {
  record Status(String phase, String text) {}

  private volatile Status status = new Status("start", "starting Ghidra");

  Status status() {
    return status;
  }

  void enter(String phase, String text) {
    status = new Status(phase, text);
  }

  @Override
  public void setMessage(String message) {
    if (message != null && !message.isBlank()) {
      enter(status.phase(), message);
    }
  }
}
