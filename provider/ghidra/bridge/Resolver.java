package rea.bridge;

import com.google.gson.JsonArray;
import ghidra.program.model.address.Address;
import ghidra.program.model.listing.Function;
import ghidra.program.model.listing.FunctionManager;
import ghidra.program.model.listing.Program;
import ghidra.program.model.symbol.Namespace;
import ghidra.program.model.symbol.SourceType;
import ghidra.program.model.symbol.Symbol;
import ghidra.program.model.symbol.SymbolUtilities;
import ghidra.util.exception.CancelledException;
import ghidra.util.task.TaskMonitor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Finds the function or address that a caller's text stands for. */
final class Resolver {
  /** A kind of thing that has names. */
  private enum Subject { FUNCTION, SYMBOL }

  private final Program program;
  private final Addresses addresses;

  Resolver(Program program, Addresses addresses) {
    this.program = program;
    this.addresses = addresses;
  }

  Function procedure(String text, TaskMonitor monitor) throws Refusal, CancelledException {
    Address address = resolve(Subject.FUNCTION, text, monitor);
    Function function = containing(program, address);
    if (function == null && Linkage.slotTarget(program, address) != null) {
      function = program.getFunctionManager().getFunctionAt(Linkage.behind(program, address));
    }
    if (function == null) {
      throw notFound(Subject.FUNCTION, text, List.of());
    }
    return function;
  }

  /** Takes an address, or a value of list_names. */
  Address addressOrName(String text, TaskMonitor monitor) throws Refusal, CancelledException {
    return resolve(Subject.SYMBOL, text, monitor);
  }

  /** The function that starts at address, else the one whose body holds it, else null. */
  static Function containing(Program program, Address address) {
    if (!address.isMemoryAddress() && !address.isExternalAddress()) {
      return null;
    }
    FunctionManager functions = program.getFunctionManager();
    Function function = functions.getFunctionAt(address);
    return function != null ? function : functions.getFunctionContaining(address);
  }

  private Address resolve(Subject subject, String text, TaskMonitor monitor) throws Refusal, CancelledException {
    if (Addresses.isExplicit(text)) {
      return addresses.parse(text);
    }
    // A name wins over the number that it may also spell.
    SortedSet<Address> matches = likelyAddresses(text);
    matches.removeIf(address -> !namesAt(subject, address).contains(text));
    if (matches.isEmpty()) {
      Address number = addresses.bare(text);
      if (number != null && (subject == Subject.SYMBOL || containing(program, number) != null)) {
        return number;
      }
      matches = scan(subject, text, monitor);
    }
    matches = distinctThings(matches);
    if (matches.size() > 1) {
      JsonArray candidates = Json.array(matches, address -> Json.object(
          "address", address,
          "name", program.getSymbolTable().getPrimarySymbol(address).getName(true),
          "kind", kind(address)));
      throw new Refusal("ambiguous", "ambiguous name: " + text, Json.object("query", text, "candidates", candidates));
    }
    return matches.first();
  }

  /** A stub's name means what it stands for, and a thunk that only borrows its name gives way to the owner. */
  private SortedSet<Address> distinctThings(SortedSet<Address> matches) {
    SortedSet<Address> things = new TreeSet<>();
    for (Address address : matches) {
      Function function = program.getFunctionManager().getFunctionAt(address);
      boolean borrowed = function != null && function.isThunk() && function.getSymbol().getSource() == SourceType.DEFAULT
          && matches.contains(function.getThunkedFunction(true).getEntryPoint());
      if (!borrowed) {
        things.add(function == null ? address : Linkage.behind(function).getEntryPoint());
      }
    }
    return things;
  }

  /**
   * Uses Ghidra's index of short names. Generated names are not in it, but end in their address;
   * nor are thunks, which take their target's name.
   */
  private SortedSet<Address> likelyAddresses(String text) {
    SortedSet<Address> found = new TreeSet<>();
    // A short name may itself hold "::", as in a template's arguments.
    for (int i = Math.max(0, text.length() - SymbolUtilities.MAX_SYMBOL_NAME_LENGTH); i < text.length(); i++) {
      if (i == 0 || text.startsWith(Namespace.DELIMITER, i - Namespace.DELIMITER.length())) {
        String name = text.substring(i);
        program.getSymbolTable().getSymbols(name).forEach(symbol -> found.add(symbol.getAddress()));
        Optional.ofNullable(SymbolUtilities.parseDynamicName(program.getAddressFactory(), name)).ifPresent(found::add);
      }
    }
    found.removeIf(address -> !address.isMemoryAddress() && !address.isExternalAddress());
    for (Address address : List.copyOf(found)) {
      Function function = program.getFunctionManager().getFunctionAt(address);
      if (function != null) {
        found.addAll(thunks(function));
      }
    }
    return found;
  }

  /** The entries of the thunks that lead to a function, directly or not. */
  static List<Address> thunks(Function function) {
    Address[] thunks = function.getFunctionThunkAddresses(true);
    return thunks == null ? List.of() : Arrays.asList(thunks);
  }

  /** Reads every name, to find the few that no index holds, and to let Go offer the nearest. */
  private SortedSet<Address> scan(Subject subject, String text, TaskMonitor monitor) throws Refusal, CancelledException {
    Stream<Address> everywhere = subject == Subject.FUNCTION
        ? Inventory.functions(program).stream().map(Function::getEntryPoint)
        : Inventory.symbols(program, monitor).stream().map(Symbol::getAddress).distinct();
    SortedSet<Address> matches = new TreeSet<>();
    Set<String> known = new LinkedHashSet<>();
    for (Address address : everywhere.toList()) {
      monitor.checkCancelled();
      List<String> names = namesAt(subject, address);
      known.addAll(names);
      if (names.contains(text)) {
        matches.add(address);
      }
    }
    if (matches.isEmpty()) {
      throw notFound(subject, text, known);
    }
    return matches;
  }

  /** A function also answers to its short name and to every other label at its entry, and an import needs no library. */
  private List<String> namesAt(Subject subject, Address address) {
    List<String> names = new ArrayList<>();
    if (subject == Subject.FUNCTION && program.getFunctionManager().getFunctionAt(address) == null) {
      return names;
    }
    for (Symbol symbol : program.getSymbolTable().getSymbols(address)) {
      names.add(Json.unicode(symbol.getName(true)));
      if (subject == Subject.FUNCTION) {
        names.add(Json.unicode(symbol.getName()));
      }
      if (symbol.isExternal()) {
        List<String> path = List.of(symbol.getPath());
        names.add(Json.unicode(String.join(Namespace.DELIMITER, path.subList(1, path.size()))));
        Optional.ofNullable(program.getExternalManager().getExternalLocation(symbol).getOriginalImportedName()).ifPresent(names::add);
      }
    }
    return names;
  }

  private String kind(Address address) {
    Function function = program.getFunctionManager().getFunctionAt(address);
    return address.isExternalAddress() ? "import"
        : function != null && function.isThunk() ? "thunk to " + Addresses.format(function.getThunkedFunction(false).getEntryPoint())
        : "";
  }

  private static Refusal notFound(Subject subject, String text, Collection<String> known) {
    return new Refusal("not_found", "unknown name: " + text, Json.object("subject", subject, "query", text, "known", known));
  }
}
