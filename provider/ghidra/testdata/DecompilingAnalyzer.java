import ghidra.app.decompiler.DecompInterface;
import ghidra.app.services.AbstractAnalyzer;
import ghidra.app.services.AnalyzerType;
import ghidra.app.util.importer.MessageLog;
import ghidra.program.model.address.AddressSetView;
import ghidra.program.model.listing.Program;
import ghidra.util.task.TaskMonitor;
import java.util.List;

/** An extension's analyzer that decompiles a function and ignores a failure, as Ghidra's own do. */
public abstract class DecompilingAnalyzer extends AbstractAnalyzer {
  private final int seconds;
  private final String mishap;

  /** The mishap is a shell command, whose $0 is the decompiler's process id. */
  DecompilingAnalyzer(String name, int seconds, String mishap) {
    super(name, "Decompiles", AnalyzerType.BYTE_ANALYZER);
    setDefaultEnablement(true);
    this.seconds = seconds;
    this.mishap = mishap;
  }

  DecompInterface decompiler() {
    return new DecompInterface();
  }

  @Override
  public boolean added(Program program, AddressSetView set, TaskMonitor monitor, MessageLog log) {
    List<ProcessHandle> earlier = ProcessHandle.current().children().toList();
    DecompInterface decompiler = decompiler();
    decompiler.openProgram(program);
    long pid = ProcessHandle.current().children().filter(child -> !earlier.contains(child)).findFirst().orElseThrow().pid();
    try {
      new ProcessBuilder("/bin/sh", "-c", mishap, Long.toString(pid)).start().waitFor();
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
    decompiler.decompileFunction(program.getFunctionManager().getFunctions(true).next(), seconds, monitor);
    decompiler.dispose();
    return true;
  }
}
