import ghidra.app.decompiler.DecompInterface;
import ghidra.app.decompiler.DecompileCallback;
import ghidra.app.decompiler.DecompileException;
import ghidra.app.decompiler.DecompileProcess;
import ghidra.program.model.address.Address;
import ghidra.program.model.pcode.PatchEncoder;
import java.io.IOException;

/** Its decompilation keeps a processor busy until the time limit ends it. */
public class SlowAnalyzer extends DecompilingAnalyzer {
  public SlowAnalyzer() {
    super("Slow Decompiler", 1, "true");
  }

  @Override
  DecompInterface decompiler() {
    return new DecompInterface() {
      @Override
      protected void initializeProcess() throws IOException, DecompileException {
        decompCallback = new DecompileCallback(program, getLanguage(), compilerSpec, getDataTypeManager()) {
          @Override
          public void getPcode(Address address, PatchEncoder encoder) {
            while (decompProcess.getDisposeState() == DecompileProcess.DisposeState.NOT_DISPOSED) {
              Thread.onSpinWait();
            }
          }
        };
        super.initializeProcess();
      }
    };
  }
}
