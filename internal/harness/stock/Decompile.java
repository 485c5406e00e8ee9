import com.google.gson.Gson;
import ghidra.app.decompiler.DecompInterface;
import ghidra.app.decompiler.DecompileOptions;
import ghidra.app.script.GhidraScript;
import ghidra.program.model.listing.Function;
import ghidra.program.model.symbol.Symbol;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Writes FOLDER/PROGRAM.json. Arguments: FOLDER, and "one" for the first function or "all" for everything. */
public class Decompile extends GhidraScript {
  @Override
  protected void run() throws Exception {
    boolean all = getScriptArgs()[1].equals("all");
    DecompileOptions options = new DecompileOptions();
    options.grabFromProgram(currentProgram);
    DecompInterface decompiler = new DecompInterface();
    decompiler.setOptions(options);
    decompiler.openProgram(currentProgram);
    Map<String, String> code = new TreeMap<>();
    for (Function function : currentProgram.getFunctionManager().getFunctions(true)) {
      if (getInstructionAt(function.getEntryPoint()) != null && (all || code.isEmpty())) {
        String text = decompiler.decompileFunction(function, 0, monitor).getDecompiledFunction().getC();
        code.put("0x" + Long.toHexString(function.getEntryPoint().getOffset()), text.replace(System.lineSeparator(), "\n"));
      }
    }
    decompiler.dispose();
    List<String> names = new ArrayList<>();
    if (all) {
      for (Symbol symbol : currentProgram.getSymbolTable().getAllSymbols(true)) {
        if (symbol.getAddress().isMemoryAddress()) {
          names.add(symbol.getName(true));
        }
      }
    }
    Path report = Path.of(getScriptArgs()[0], currentProgram.getName() + ".json");
    Files.writeString(report, new Gson().toJson(Map.of("code", code, "names", names)));
  }
}
