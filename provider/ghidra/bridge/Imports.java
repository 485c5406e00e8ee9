package rea.bridge;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import ghidra.program.model.address.Address;
import ghidra.program.model.listing.Function;
import ghidra.program.model.listing.Library;
import ghidra.program.model.listing.Program;
import ghidra.program.model.symbol.ExternalLocation;
import ghidra.program.model.symbol.Symbol;
import ghidra.util.exception.CancelledException;
import ghidra.util.task.TaskMonitor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * list_imports and list_exports. Ghidra keeps no library for an ELF import, and takes every global
 * symbol for an export, so the file's own tables are kept with the program, as Go read them.
 */
final class Imports {
  private static final String OPTIONS = "rea";
  private static final String TABLES = "linkage";

  private Imports() {}

  /** A PE file does not say which imports are functions, and Ghidra makes one only where it saw a call. */
  static void keep(Program program, Outline outline) {
    program.getOptions(OPTIONS).setString(TABLES, Objects.toString(outline.linkage, "null"));
    Map<String, JsonObject> stated = stated(program);
    for (ExternalLocation location : locations(program)) {
      JsonObject known = stated.get(name(location));
      if (known != null && "function".equals(Json.optionalText(known, "kind"))) {
        location.createFunction();
      }
    }
  }

  static List<ExternalLocation> locations(Program program) {
    List<ExternalLocation> locations = new ArrayList<>();
    program.getSymbolTable().getExternalSymbols().forEach(symbol -> locations.add(program.getExternalManager().getExternalLocation(symbol)));
    return locations;
  }

  /** As the file has it. */
  static String name(ExternalLocation location) {
    return Objects.requireNonNullElse(location.getOriginalImportedName(), location.getLabel());
  }

  static List<JsonObject> imports(Program program, TaskMonitor monitor) throws CancelledException {
    Map<String, JsonObject> stated = stated(program);
    Map<String, JsonObject> unseen = new HashMap<>(stated);
    List<Inventory.Row> rows = new ArrayList<>();
    for (ExternalLocation location : locations(program)) {
      String original = name(location);
      unseen.remove(original);
      JsonObject known = stated.getOrDefault(original, new JsonObject());
      String library = location.getLibraryName().equals(Library.UNKNOWN) ? Json.optionalText(known, "library") : location.getLibraryName();
      String kind = location.isFunction() && !"data".equals(Json.optionalText(known, "kind")) ? "function" : Json.optionalText(known, "kind");
      rows.add(row(program, location.getExternalSpaceAddress(), original, kind, library, monitor));
    }
    for (JsonObject known : unseen.values()) { // imported data has only a label, in Ghidra's own block or where it is copied to
      for (Symbol symbol : program.getSymbolTable().getSymbols(known.get("name").getAsString())) {
        if (symbol.getAddress().isMemoryAddress()) {
          rows.add(row(program, symbol.getAddress(), symbol.getName(), Json.optionalText(known, "kind"), Json.optionalText(known, "library"), monitor));
          break;
        }
      }
    }
    return sorted(rows);
  }

  static List<JsonObject> exports(Program program, Addresses addresses, TaskMonitor monitor) throws Refusal, CancelledException {
    if (!(tables(program) instanceof JsonObject tables)) {
      throw new Refusal("unsupported_target", "This file's table of exports cannot be read. inspect_native_load_image lists its entry points.");
    }
    List<Inventory.Row> rows = new ArrayList<>();
    for (JsonElement element : tables.getAsJsonArray("exports")) {
      JsonObject known = element.getAsJsonObject();
      rows.add(row(program, addresses.parse(Json.text(known, "address")), Json.text(known, "name"),
          Json.text(known, "kind"), Json.optionalText(known, "library"), monitor));
    }
    return sorted(rows);
  }

  private static Map<String, JsonObject> stated(Program program) {
    Map<String, JsonObject> stated = new HashMap<>();
    if (tables(program) instanceof JsonObject tables) {
      tables.getAsJsonArray("imports").forEach(row -> stated.put(row.getAsJsonObject().get("name").getAsString(), row.getAsJsonObject()));
    }
    return stated;
  }

  private static JsonElement tables(Program program) {
    return JsonParser.parseString(program.getOptions(OPTIONS).getString(TABLES, "null"));
  }

  private static Inventory.Row row(Program program, Address address, String name, String kind, String library, TaskMonitor monitor)
      throws CancelledException {
    monitor.checkCancelled();
    Function function = program.getFunctionManager().getFunctionAt(address);
    long users = function != null && !"data".equals(kind)
        ? Calls.callers(function, monitor).functions().size()
        : Linkage.uses(program, address).stream()
            .map(use -> Resolver.containing(program, use.getFromAddress())).filter(Objects::nonNull).distinct().count();
    return new Inventory.Row(address, name, Json.object("address", address, "value", name,
        "kind", Objects.requireNonNullElse(kind, "unknown"), "library", library, "caller_count", users));
  }

  private static List<JsonObject> sorted(List<Inventory.Row> rows) {
    return rows.stream().sorted(Inventory.Row.ORDER).map(Inventory.Row::json).toList();
  }
}
