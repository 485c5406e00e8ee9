package rea.bridge;

import ghidra.app.decompiler.DecompInterface;
import ghidra.app.decompiler.DecompileCallback;
import ghidra.app.decompiler.DecompileException;
import ghidra.program.model.address.Address;
import ghidra.program.model.listing.Function;
import ghidra.program.model.listing.Program;
import ghidra.program.model.pcode.Encoder;
import ghidra.program.model.symbol.SourceType;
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
    private final Set<Studies.Subject> unstudied = new LinkedHashSet<>();
    /** What went wrong while the decompiler was asking, which it would report as a fault of the function. */
    private RuntimeException accident;

    private Trial(Studies.Subject subject, TaskMonitor monitor) {
      this.monitor = monitor;
      surroundings = new Surroundings(program, atlas, names, function -> {
        boolean itself = subject != null && subject.entry() == function.getEntryPoint().getOffset();
        Studies.Subject needed = itself ? null : studies.subject(function, subject == null ? Studies.DEPTH : subject.depth());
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
  private final Decompilers decompilers;
  private Trial current;

  Workbench(Atlas atlas, Program program, Prototypes prototypes, Studies studies) throws Exception {
    this.atlas = atlas;
    this.program = program;
    this.studies = studies;
    decompilers = new Decompilers(program, Decompiler::new);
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

  private void study(Studies.Subject subject, TaskMonitor monitor) throws CancelledException {
    try {
      studies.keep(subject, attempt(subject, trial -> {
        FunctionLayout layout = trial.layOut(subject.entry());
        Function function = layout.function;
        int declared = function.getSignatureSource() == SourceType.DEFAULT ? -1 : function.getParameterCount();
        function.setSignatureSource(SourceType.DEFAULT);
        Decompilers.Decompiled decompiled = trial.decompile(layout);
        return decompiled == null ? Studies.NOTHING : studies.learn(layout, declared, decompiled.high());
      }, monitor));
    } catch (Refusal undecompilable) {
      studies.keep(subject, Studies.NOTHING);
    }
  }
}
