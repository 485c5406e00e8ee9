import ghidra.app.services.AbstractAnalyzer;
import ghidra.app.services.AnalysisPriority;
import ghidra.app.services.AnalyzerType;
import ghidra.app.util.demangler.gnu.GnuDemanglerNativeProcess;
import ghidra.app.util.demangler.gnu.GnuDemanglerOptions;
import ghidra.app.util.importer.MessageLog;
import ghidra.program.model.address.AddressSetView;
import ghidra.program.model.listing.Program;
import ghidra.program.model.symbol.SourceType;
import ghidra.util.task.TaskMonitor;

/** Gives the first function a C++ name, and runs a shell command on the demangler just before Ghidra needs it. */
public abstract class DemanglerMishap extends AbstractAnalyzer {
  private final String mishap;
  private boolean done;

  DemanglerMishap(String name, String mishap) {
    super(name, "Disturbs the demangler", AnalyzerType.BYTE_ANALYZER);
    setDefaultEnablement(true);
    setPriority(AnalysisPriority.DATA_TYPE_PROPOGATION.before().before().before().before());
    this.mishap = mishap;
  }

  @Override
  public boolean added(Program program, AddressSetView set, TaskMonitor monitor, MessageLog log) {
    if (done) {
      return true;
    }
    done = true;
    try {
      program.getFunctionManager().getFunctions(true).next().setName("_Z5firsti", SourceType.IMPORTED);
      GnuDemanglerOptions options = new GnuDemanglerOptions();
      GnuDemanglerNativeProcess.getDemanglerNativeProcess(options.getDemanglerName(), options.getDemanglerApplicationArguments());
      for (ProcessHandle child : ProcessHandle.current().children().toList()) {
        if (child.info().command().orElse("").contains("demangler")) {
          new ProcessBuilder("/bin/sh", "-c", mishap, Long.toString(child.pid())).start().waitFor();
        }
      }
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
    return true;
  }
}
