import ghidra.app.services.AbstractAnalyzer;
import ghidra.app.services.AnalyzerType;
import ghidra.app.util.importer.MessageLog;
import ghidra.program.model.address.AddressSetView;
import ghidra.program.model.listing.Program;
import ghidra.util.task.TaskMonitor;

/** An extension's analyzer that always throws. */
public class CrashingAnalyzer extends AbstractAnalyzer {
  public CrashingAnalyzer() {
    super("Always Crashes", "Throws", AnalyzerType.BYTE_ANALYZER);
    setDefaultEnablement(true);
  }

  @Override
  public boolean added(Program program, AddressSetView set, TaskMonitor monitor, MessageLog log) {
    throw new IllegalStateException("crashed at " + System.nanoTime());
  }
}
