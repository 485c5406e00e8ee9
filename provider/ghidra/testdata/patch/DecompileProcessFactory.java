package ghidra.app.decompiler;

/** A user's patch, which takes the place that the bridge needs. */
public class DecompileProcessFactory {
  public static DecompileProcess get() throws Exception {
    return new DecompileProcess(ghidra.framework.Application.getOSFile("decompile").getPath());
  }

  public static void release(DecompileProcess process) {
    process.dispose();
  }
}
