package rea.bridge;

import com.google.gson.JsonArray;
import ghidra.program.model.address.Address;
import ghidra.program.model.listing.Function;
import ghidra.program.model.listing.FunctionManager;
import ghidra.program.model.listing.Program;
import ghidra.program.model.symbol.Symbol;
import ghidra.util.exception.CancelledException;
import ghidra.util.task.TaskMonitor;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;

/** Finds the function or address that a caller's text stands for. */
final class Resolver {
  private final Program program;
  private final Addresses addresses;
  private final Memo<Map<String, SortedSet<Address>>> entriesByName = new Memo<>(this::indexFunctions);
  private final Memo<Map<String, SortedSet<Address>>> addressesByName = new Memo<>(this::indexSymbols);

  Resolver(Program program, Addresses addresses) {
    this.program = program;
    this.addresses = addresses;
  }

  void forgetNames() {
    entriesByName.forget();
    addressesByName.forget();
  }

  Function procedure(String text, TaskMonitor monitor) throws Refusal, CancelledException {
    if (Addresses.isExplicit(text)) {
      Function function = containing(program, addresses.parse(text));
      if (function == null) {
        throw notFound("function", text, List.of());
      }
      return function;
    }
    Map<String, SortedSet<Address>> index = entriesByName.get(monitor);
    Function function = containing(program, named(index, "function", text));
    if (function == null) {
      throw notFound("function", text, index.keySet());
    }
    return function;
  }

  /** Takes an address, or a value of list_names. */
  Address addressOrName(String text, TaskMonitor monitor) throws Refusal, CancelledException {
    if (Addresses.isExplicit(text)) {
      return addresses.parse(text);
    }
    Map<String, SortedSet<Address>> index = addressesByName.get(monitor);
    Address address = named(index, "symbol", text);
    if (address == null) {
      throw notFound("symbol", text, index.keySet());
    }
    return address;
  }

  /** The function that starts at address, else the one whose body holds it, else null. */
  static Function containing(Program program, Address address) {
    if (address == null || !address.isMemoryAddress() && !address.isExternalAddress()) {
      return null;
    }
    FunctionManager functions = program.getFunctionManager();
    Function function = functions.getFunctionAt(address);
    return function != null ? function : functions.getFunctionContaining(address);
  }

  /** A name wins over the number that it may also spell. */
  private Address named(Map<String, SortedSet<Address>> index, String subject, String text) throws Refusal {
    SortedSet<Address> matches = index.get(text);
    if (matches == null) {
      return addresses.bare(text);
    }
    if (matches.size() > 1) {
      JsonArray candidates = Json.array(matches, address -> Json.object(
          "address", address,
          "name", program.getSymbolTable().getPrimarySymbol(address).getName(true)));
      throw new Refusal("ambiguous", "ambiguous " + subject + ": " + text,
          Json.object("subject", subject, "query", text, "candidates", candidates));
    }
    return matches.first();
  }

  private static Refusal notFound(String subject, String text, Collection<String> known) {
    return new Refusal("not_found", "unknown " + subject + ": " + text,
        Json.object("subject", subject, "query", text, "known", known));
  }

  private Map<String, SortedSet<Address>> indexFunctions(TaskMonitor monitor) throws CancelledException {
    Map<String, SortedSet<Address>> index = new LinkedHashMap<>();
    for (Function function : Inventory.functions(program)) {
      monitor.checkCancelled();
      Address entry = function.getEntryPoint();
      for (Symbol symbol : program.getSymbolTable().getSymbols(entry)) {
        add(index, symbol.getName(), entry);
        add(index, symbol.getName(true), entry);
      }
    }
    return index;
  }

  private Map<String, SortedSet<Address>> indexSymbols(TaskMonitor monitor) throws CancelledException {
    Map<String, SortedSet<Address>> index = new LinkedHashMap<>();
    for (Symbol symbol : Inventory.symbols(program, monitor)) {
      add(index, symbol.getName(true), symbol.getAddress());
    }
    return index;
  }

  private static void add(Map<String, SortedSet<Address>> index, String name, Address address) {
    index.computeIfAbsent(Json.unicode(name), key -> new TreeSet<>()).add(address);
  }
}
