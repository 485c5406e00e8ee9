package rea.bridge;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import ghidra.program.model.address.Address;
import ghidra.program.model.data.StringDataInstance;
import ghidra.program.model.listing.Data;
import ghidra.program.model.listing.Function;
import ghidra.program.model.listing.Program;
import ghidra.program.model.symbol.Symbol;
import ghidra.util.exception.CancelledException;
import ghidra.util.task.TaskMonitor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** The lists of a program's functions, strings, names and segments. */
final class Inventory {
  /** A row of a list. Its JSON is shared between replies, so is never changed. */
  record Row(Address address, String value, JsonObject json) {
    static final Comparator<Row> ORDER = Comparator.comparing(Row::address).thenComparing(Row::value);

    Row(Address address, String value, String kind, JsonObject details) {
      this(address, Json.unicode(value), Json.object("address", address, "value", value, kind, details));
    }
  }

  final Memo<List<Row>> procedures = new Memo<>(this::readProcedures);
  final Memo<List<Row>> strings = new Memo<>(this::readStrings);
  final Memo<List<Row>> names = new Memo<>(this::readNames);
  private final Memo<Map<String, List<Row>>> namesByValue = new Memo<>(monitor -> names.get(monitor).stream().collect(Collectors.groupingBy(Row::value)));

  private final Program program;

  Inventory(Program program) {
    this.program = program;
  }

  void forget() {
    strings.forget();
    procedures.forget();
    names.forget();
    namesByValue.forget();
  }

  static List<Function> functions(Program program) {
    List<Function> functions = new ArrayList<>();
    program.getFunctionManager().getExternalFunctions().forEach(functions::add);
    program.getFunctionManager().getFunctions(true).forEach(functions::add);
    return functions;
  }

  static List<Symbol> symbols(Program program, TaskMonitor monitor) throws CancelledException {
    List<Symbol> symbols = new ArrayList<>();
    program.getSymbolTable().getExternalSymbols().forEach(symbols::add);
    for (Symbol symbol : program.getSymbolTable().getAllSymbols(true)) {
      monitor.checkCancelled();
      if (symbol.getAddress().isMemoryAddress()) {
        symbols.add(symbol);
      }
    }
    return symbols;
  }

  /** The listed string that holds address, or null. */
  static Data stringData(Program program, Address address) {
    Data data = address.isMemoryAddress() ? program.getListing().getDefinedDataContaining(address) : null;
    return StringDataInstance.isString(data) ? data : null;
  }

  /** The rest of the listed string that holds address; null if there is none, or nothing is left of it. */
  static String textAt(Program program, Address address) {
    Data data = stringData(program, address);
    String text = data == null ? null
        : StringDataInstance.getStringDataInstance(data).getByteOffcut((int) address.subtract(data.getAddress())).getStringValue();
    return text == null || text.isEmpty() ? null : text;
  }

  List<Row> stringsAt(Address address) {
    Row row = stringRow(stringData(program, address));
    return row != null && row.address().equals(address) ? List.of(row) : List.of();
  }

  List<Row> namesAt(Address address) {
    if (!address.isMemoryAddress() && !address.isExternalAddress()) {
      return List.of();
    }
    return Arrays.stream(program.getSymbolTable().getSymbols(address)).map(Inventory::nameRow).sorted(Row.ORDER).toList();
  }

  List<Row> named(String value, TaskMonitor monitor) throws Refusal, CancelledException {
    return namesByValue.get(monitor).getOrDefault(value, List.of());
  }

  JsonArray segments() {
    return Json.array(MemoryReader.blocks(program), block -> Json.object(
        "name", block.getName(),
        "start", block.getStart(),
        "end", Addresses.after(block.getEnd()),
        "readable", block.isRead(),
        "writable", block.isWrite(),
        "executable", block.isExecute(),
        "permissions", Json.object("available", true, "source", "ghidra-memory-block"),
        "provenance", "ghidra-memory-block",
        "address_space", block.getStart().getAddressSpace().getName(),
        "image_base", program.getImageBase(),
        "initialized", block.isInitialized(),
        "overlay", block.isOverlay(),
        "sections", List.of()));
  }

  private List<Row> readProcedures(TaskMonitor monitor) throws CancelledException {
    List<Row> rows = new ArrayList<>();
    for (Function function : functions(program)) {
      monitor.checkCancelled();
      rows.add(new Row(function.getEntryPoint(), function.getName(true), "procedure", Identities.kind(function)));
    }
    rows.sort(Row.ORDER);
    return rows;
  }

  private List<Row> readStrings(TaskMonitor monitor) throws CancelledException {
    List<Row> rows = new ArrayList<>();
    for (Data data : program.getListing().getDefinedData(true)) {
      monitor.checkCancelled();
      Row row = stringRow(data);
      if (row != null) {
        rows.add(row);
      }
    }
    rows.sort(Row.ORDER);
    return rows;
  }

  private List<Row> readNames(TaskMonitor monitor) throws CancelledException {
    return symbols(program, monitor).stream().map(Inventory::nameRow).sorted(Row.ORDER).toList();
  }

  private static Row stringRow(Data data) {
    if (!StringDataInstance.isString(data)) {
      return null;
    }
    StringDataInstance string = StringDataInstance.getStringDataInstance(data);
    String value = string.getStringValue();
    return value == null ? null : new Row(data.getAddress(), value, "string", Json.object(
        "encoding", string.getCharsetName(),
        "termination", string.isMissingNullTerminator() ? "missing" : "present_or_not_required",
        "byte_length", data.getLength()));
  }

  private static Row nameRow(Symbol symbol) {
    return new Row(symbol.getAddress(), symbol.getName(true), "symbol", Json.object(
        "primary", symbol.isPrimary(),
        "dynamic", symbol.isDynamic(),
        "external", symbol.isExternal(),
        "type", symbol.getSymbolType().toString().toLowerCase(Locale.ROOT).replace(' ', '_'),
        "source", symbol.getSource()));
  }
}
