package rea.bridge;

import ghidra.util.exception.CancelledException;
import ghidra.util.task.TaskMonitor;

/** A value that takes a pass over the whole program, computed on first use. */
final class Memo<T> {
  interface Pass<T> {
    T run(TaskMonitor monitor) throws Refusal, CancelledException;
  }

  private final Pass<T> pass;
  private T value;

  Memo(Pass<T> pass) {
    this.pass = pass;
  }

  synchronized T get(TaskMonitor monitor) throws Refusal, CancelledException {
    if (value == null) {
      value = pass.run(monitor);
    }
    return value;
  }

  synchronized void forget() {
    value = null;
  }
}
