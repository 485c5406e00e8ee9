package ghidra.app.decompiler;

import rea.bridge.WatchedDecompiler;

/**
 * Stands in for Ghidra's class of this name, as a file in Ghidra/patch would. Every analyzer gets
 * its decompiler here, and none of them reports one that was lost.
 */
public final class DecompileProcessFactory {
  private DecompileProcessFactory() {}

  public static DecompileProcess get() {
    return new WatchedDecompiler();
  }

  public static void release(DecompileProcess process) {
    process.dispose();
  }
}
