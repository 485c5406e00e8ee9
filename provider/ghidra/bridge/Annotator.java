package rea.bridge;

import com.google.gson.JsonArray;
import ghidra.program.model.address.Address;
import ghidra.program.model.data.DataType;
import ghidra.program.model.data.DataUtilities;
import ghidra.program.model.data.DataUtilities.ClearDataMode;
import ghidra.program.model.listing.CommentType;
import ghidra.program.model.listing.Data;
import ghidra.program.model.listing.Function;
import ghidra.program.model.listing.Instruction;
import ghidra.program.model.listing.Program;
import ghidra.program.model.symbol.Namespace;
import ghidra.program.model.symbol.SourceType;
import ghidra.program.model.symbol.Symbol;
import ghidra.program.model.symbol.SymbolTable;
import ghidra.util.exception.CancelledException;
import ghidra.util.exception.UsrException;
import ghidra.util.task.TaskMonitor;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import rea.bridge.Annotations.Entry;

/** Applies annotations to a program, inside the caller's transaction, and collects those that do not fit. */
final class Annotator {
  interface Step {
    void run() throws Refusal, UsrException;
  }

  final AnnotatedVariables variables;
  final AnnotatedTypes types;

  private final Program program;
  private final Addresses addresses;
  private final Annotations annotations;
  private final JsonArray problems = new JsonArray();
  /** The last address of each datum that was given a type, by its first. */
  private final NavigableMap<Address, Address> typed = new TreeMap<>();

  /** Only an analysed program has types of its own to offer. Those of a bare one depend on the question. */
  Annotator(Program program, Addresses addresses, Annotations annotations, Supplier<Prototypes> archives, boolean analysed) {
    this.program = program;
    this.addresses = addresses;
    this.annotations = annotations;
    types = new AnnotatedTypes(program, new KnownTypes(program.getDataTypeManager(), archives, analysed), annotations.declarations());
    variables = new AnnotatedVariables(this, types);
  }

  boolean applies(Annotations other) {
    return annotations.digest().equals(other.digest());
  }

  void declareAll() {
    annotations.declarations().forEach(declaration -> attempt(declaration, () -> types.declare(declaration)));
  }

  void applyAll(TaskMonitor monitor) throws Refusal, CancelledException {
    declareAll();
    for (Map.Entry<String, List<Entry>> facts : annotations.facts().entrySet()) {
      monitor.checkCancelled();
      try {
        applyAt(mapped(facts.getKey()), facts.getValue());
      } catch (Refusal unmapped) {
        facts.getValue().forEach(entry -> refuse(entry, unmapped.getMessage()));
      }
    }
    requireApplied();
  }

  void requireApplied() throws Refusal {
    if (!problems.isEmpty()) {
      throw new Refusal("annotations", "some annotations do not apply", problems);
    }
  }

  /** Ghidra reports some input that it cannot take with unchecked exceptions. */
  void attempt(Entry entry, Step step) {
    try {
      step.run();
    } catch (Refusal e) {
      refuse(entry, e.getMessage());
    } catch (UsrException | IllegalArgumentException e) {
      refuse(entry, "Ghidra refused the " + entry.kind() + ": " + String.valueOf(e.getMessage()).replaceFirst("\\.?\\s*$", "."));
    }
  }

  private void refuse(Entry entry, String reason) {
    problems.add(Json.object("id", entry.id(), "reason", reason));
  }

  Address mapped(String text) throws Refusal {
    Address address = addresses.parse(text);
    if (!program.getMemory().contains(address) && Resolver.containing(program, address) == null) {
      throw Refusal.invalid(text + " is in no segment.");
    }
    return address;
  }

  void applyAt(Address address, List<Entry> entries) {
    for (Entry entry : entries) {
      if (entry.variable() != null) { // these come last
        attempt(entry, () -> variables.apply(functionAt(address), entries.subList(entries.indexOf(entry), entries.size())));
        return;
      }
      attempt(entry, () -> {
        switch (entry.kind()) {
          case "name" -> rename(address, entry.value());
          case "signature" -> Signatures.declare(functionAt(address), types.signature(entry.body()));
          case "parameters" -> {
            if (entries.stream().noneMatch(other -> other.kind().equals("signature"))) {
              Signatures.place(functionAt(address), entry.value());
            }
          }
          case "type" -> retype(address, types.ofData(entry.body()));
          case "comment" -> comment(address, CommentType.PRE, entry.value());
          default -> comment(address, CommentType.EOL, entry.value());
        }
      });
    }
  }

  private Function functionAt(Address address) throws Refusal {
    Function function = program.getFunctionManager().getFunctionAt(address);
    if (function == null) {
      throw noFunction(address);
    }
    return function;
  }

  static Refusal noFunction(Address address) {
    return Refusal.invalid("No function starts at " + Addresses.format(address) + ".");
  }

  static Refusal isCode(Address address) {
    return Refusal.invalid(Addresses.format(address) + " is code, which has no data type. A function takes a signature.");
  }

  private void rename(Address address, String given) throws Refusal, UsrException {
    SymbolTable symbols = program.getSymbolTable();
    Symbol primary = symbols.getPrimarySymbol(address);
    Namespace namespace = primary == null || primary.isDynamic() ? program.getGlobalNamespace() : primary.getParentNamespace();
    String prefix = namespace.getName(true) + Namespace.DELIMITER;
    String name = !namespace.isGlobal() && given.startsWith(prefix) ? given.substring(prefix.length()) : given;
    // An address cannot hold one name twice, so a secondary label gives its name up.
    for (Symbol other : symbols.getSymbols(address)) {
      if (!other.isPrimary() && other.getName().equals(name) && other.getParentNamespace().equals(namespace)) {
        other.delete();
      }
    }
    if (primary == null || primary.isDynamic()) {
      primary = symbols.createLabel(address, name, namespace, SourceType.USER_DEFINED);
      primary.setPrimary();
    } else {
      primary.setName(name, SourceType.USER_DEFINED);
    }
    if (!primary.getName().equals(name)) {
      throw Refusal.invalid("Ghidra did not keep the name \"" + given + "\".");
    }
  }

  private void retype(Address address, DataType type) throws Refusal, UsrException {
    if (Resolver.containing(program, address) != null) {
      throw isCode(address);
    }
    Data data = DataUtilities.createData(program, address, type, -1, ClearDataMode.CLEAR_ALL_CONFLICT_DATA);
    Map.Entry<Address, Address> other = typed.floorEntry(data.getMaxAddress());
    if (other != null && other.getValue().compareTo(address) >= 0) {
      throw Refusal.invalid("The data at " + Addresses.format(address) + " overlaps that at " + Addresses.format(other.getKey()) + ", which has a type too.");
    }
    typed.put(address, data.getMaxAddress());
  }

  private void comment(Address address, CommentType type, String text) throws Refusal {
    Instruction around = program.getListing().getInstructionContaining(address);
    if (around != null && !around.getAddress().equals(address)) {
      throw Refusal.invalid(Addresses.format(address) + " is inside the instruction at " + Addresses.format(around.getAddress()) + ", where a comment would show.");
    }
    program.getListing().setComment(address, type, text);
  }
}
