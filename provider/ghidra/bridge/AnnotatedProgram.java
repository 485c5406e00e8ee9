package rea.bridge;

import ghidra.program.model.listing.Program;
import ghidra.util.exception.CancelledException;
import ghidra.util.task.TaskMonitor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * Shows each request the program under that request's annotations. A set is always applied whole to
 * the program as it was analysed, so no answer depends on which sets came before.
 */
final class AnnotatedProgram {
  interface Read<T> {
    T run(Annotator applied) throws Refusal, CancelledException;
  }

  private final Program program;
  private final Addresses addresses;
  private final Runnable forgetAnswers;
  private final ReadWriteLock lock = new ReentrantReadWriteLock();
  private Annotator applied;
  private Prototypes archives;

  AnnotatedProgram(Program program, Addresses addresses, Runnable forgetAnswers) {
    this.program = program;
    this.addresses = addresses;
    this.forgetAnswers = forgetAnswers;
    applied = annotator(Annotations.NONE);
  }

  /** The type archives are opened only for a name that the program lacks. */
  private Annotator annotator(Annotations annotations) {
    return new Annotator(program, addresses, annotations, () -> archives == null ? archives = new Prototypes(program) : archives, true);
  }

  /** Reads under one set run side by side. Null stands for whichever set is applied. */
  <T> T under(Annotations wanted, TaskMonitor monitor, Read<T> read) throws Refusal, CancelledException {
    lock.readLock().lock();
    if (wanted != null && !applied.applies(wanted)) {
      lock.readLock().unlock();
      lock.writeLock().lock();
      try {
        monitor.checkCancelled();
        if (!applied.applies(wanted)) {
          apply(wanted, monitor);
        }
        lock.readLock().lock();
      } finally {
        lock.writeLock().unlock();
      }
    }
    try {
      monitor.checkCancelled();
      return read.run(applied);
    } finally {
      lock.readLock().unlock();
    }
  }

  private void apply(Annotations wanted, TaskMonitor monitor) throws Refusal, CancelledException {
    program.setEventsEnabled(false); // nothing listens
    try {
      while (program.canUndo()) {
        program.undo();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    applied = annotator(Annotations.NONE);
    forgetAnswers.run();
    Annotator annotator = annotator(wanted);
    int transaction = program.startTransaction("Annotations");
    try {
      annotator.applyAll(monitor);
      applied = annotator;
    } finally {
      program.endTransaction(transaction, applied == annotator);
    }
  }
}
