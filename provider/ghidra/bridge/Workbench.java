package rea.bridge;

import ghidra.app.decompiler.DecompInterface;
import ghidra.app.decompiler.DecompileCallback;
import ghidra.app.decompiler.DecompileException;
import ghidra.app.decompiler.DecompileOptions;
import ghidra.program.model.address.Address;
import ghidra.program.model.listing.Program;
import ghidra.program.model.pcode.Encoder;
import ghidra.util.exception.CancelledException;
import ghidra.util.exception.UsrException;
import ghidra.util.task.TaskMonitor;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * A bare program and its decompiler, for one question at a time. Whatever a question adds to the
 * program is rolled back, so no answer depends on another.
 */
final class Workbench {
  interface Work<T> {
    T run(Trial trial) throws Refusal, UsrException;
  }

  /** One transaction. */
  final class Trial {
    final Surroundings surroundings;
    private final TaskMonitor monitor;
    private final Decompilers decompilers;
    private final Set<Studies.Subject> unstudied = new LinkedHashSet<>();
    /** What went wrong while the decompiler was asking, which it would report as a fault of the function. */
    private RuntimeException accident;

    private Trial(Studies.Subject subject, TaskMonitor monitor) {
      this.monitor = monitor;
      decompilers = subject != null && subject.topic() == Studies.Topic.PARAMETERS ? parameterDecompilers : ordinaryDecompilers;
      surroundings = new Surroundings(program, atlas, names, function -> {
        Studies.Subject needed = studies.subject(function, subject);
        if (needed != null && !studies.apply(needed, function)) {
          unstudied.add(needed);
        }
      });
    }

    FunctionLayout layOut(long entry) throws UsrException {
      return new FunctionLayout(surroundings, surroundings.at(entry), monitor);
    }

    /** Returns null for a function with no code, and in a trial that must be repeated anyway. */
    Decompilers.Decompiled decompile(FunctionLayout layout) throws Refusal, UsrException {
      try {
        while (unstudied.isEmpty()) {
          Decompilers.Decompiled decompiled = decompilers.decompile(layout.function, monitor);
          if (decompiled == null || !layout.addCases(decompiled.results())) {
            return decompiled;
          }
        }
        return null;
      } finally {
        if (accident != null) {
          throw accident;
        }
      }
    }
  }

  /** Defines what is at an address just before the decompiler is told of it. */
  private final class Decompiler extends DecompInterface {
    /** Code that seems unreachable still shows which parameters there are. */
    private final boolean keepsUnreachableCode;

    Decompiler(boolean keepsUnreachableCode) {
      this.keepsUnreachableCode = keepsUnreachableCode;
    }

    @Override
    public synchronized boolean setOptions(DecompileOptions options) {
      options.setEliminateUnreachable(!keepsUnreachableCode);
      return super.setOptions(options);
    }

    @Override
    protected void initializeProcess() throws IOException, DecompileException {
      decompCallback = new DecompileCallback(program, getLanguage(), getCompilerSpec(), getDataTypeManager()) {
        @Override
        public void getMappedSymbols(Address address, Encoder reply) throws IOException {
          try {
            current.surroundings.show(address);
          } catch (RuntimeException e) {
            current.accident = e;
          }
          super.getMappedSymbols(address, reply);
        }
      };
      super.initializeProcess();
    }
  }

  private final Atlas atlas;
  private final Program program;
  private final NameFacts names;
  private final Studies studies;
  private final Decompilers ordinaryDecompilers;
  private final Decompilers parameterDecompilers;
  private Trial current;

  Workbench(Atlas atlas, Program program, Prototypes prototypes, Studies studies) throws Exception {
    this.atlas = atlas;
    this.program = program;
    this.studies = studies;
    ordinaryDecompilers = new Decompilers(program, () -> new Decompiler(false));
    parameterDecompilers = new Decompilers(program, () -> new Decompiler(true));
    names = new NameFacts(program, prototypes);
  }

  <T> T answer(Work<T> work, TaskMonitor monitor) throws Refusal, CancelledException {
    return attempt(null, work, monitor);
  }

  /** A trial that met a function which was yet to be studied counts for nothing, so an answer is the same whatever was known. */
  private <T> T attempt(Studies.Subject subject, Work<T> work, TaskMonitor monitor) throws Refusal, CancelledException {
    while (true) {
      Trial trial = current = new Trial(subject, monitor);
      int transaction = program.startTransaction("Question");
      try {
        T result = work.run(trial);
        monitor.checkCancelled();
        if (trial.unstudied.isEmpty()) {
          return result;
        }
      } catch (Refusal refusal) {
        if (trial.unstudied.isEmpty()) {
          throw refusal;
        }
      } catch (CancelledException e) {
        throw e;
      } catch (UsrException e) {
        throw new IllegalStateException(e);
      } finally {
        program.endTransaction(transaction, false);
      }
      for (Studies.Subject needed : trial.unstudied) {
        study(needed, monitor);
      }
    }
  }

  private Studies.Finding study(Studies.Subject subject, TaskMonitor monitor) throws CancelledException {
    Studies.Finding finding = studies.finding(subject);
    if (finding != null) {
      return finding;
    }
    // Whether a function takes an object seldom depends on its callees, so it is first studied alone.
    if (subject.topic() == Studies.Topic.OBJECT && subject.depth() > 0) {
      finding = study(new Studies.Subject(Studies.Topic.OBJECT, subject.entry(), 0), monitor);
    }
    if (finding == null || finding == Studies.MAY_PASS_OBJECT) {
      try {
        finding = attempt(subject, trial -> studies.learn(subject, trial), monitor);
      } catch (Refusal undecompilable) {
        finding = Studies.NOTHING;
      }
    }
    studies.keep(subject, finding);
    return finding;
  }
}
