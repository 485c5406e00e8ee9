package rea.bridge;

import com.google.gson.JsonObject;
import ghidra.program.model.address.Address;
import ghidra.program.model.data.DataType;
import ghidra.program.model.data.Undefined;
import ghidra.program.model.listing.Function;
import ghidra.program.model.listing.LocalVariableImpl;
import ghidra.program.model.listing.Parameter;
import ghidra.program.model.listing.Variable;
import ghidra.program.model.listing.VariableStorage;
import ghidra.program.model.pcode.EquateSymbol;
import ghidra.program.model.pcode.HighFunction;
import ghidra.program.model.pcode.HighSymbol;
import ghidra.program.model.pcode.LocalSymbolMap;
import ghidra.program.model.pcode.UnionFacetSymbol;
import ghidra.program.model.symbol.SourceType;
import ghidra.util.exception.DuplicateNameException;
import ghidra.util.exception.UsrException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import rea.bridge.Annotations.Entry;

/** Names and types the variables of functions, and lists them. */
final class AnnotatedVariables {
  private final Annotator annotator;
  private final AnnotatedTypes types;
  /** For each function, the annotated variables by their place. A new type can move one, but it keeps the place that the file gives it. */
  private final Map<Address, Map<String, Variable>> annotated = new HashMap<>();

  AnnotatedVariables(Annotator annotator, AnnotatedTypes types) {
    this.annotator = annotator;
    this.types = types;
  }

  /** Names come last, and first every old one goes, so that two variables can swap theirs. */
  void apply(Function function, List<Entry> entries) {
    Map<String, Variable> made = annotated.computeIfAbsent(function.getEntryPoint(), entry -> new LinkedHashMap<>());
    for (Entry entry : entries) {
      if (entry.kind().equals("type")) {
        annotator.attempt(entry, () -> made.put(entry.variable(), find(function, entry.variable(), types.whole(entry.body()), made)));
      }
    }
    List<Entry> named = new ArrayList<>();
    for (Entry entry : entries) {
      if (entry.kind().equals("name")) {
        annotator.attempt(entry, () -> {
          if (!made.containsKey(entry.variable())) {
            made.put(entry.variable(), find(function, entry.variable(), null, made));
          }
          made.get(entry.variable()).setName(null, SourceType.DEFAULT);
          named.add(entry);
        });
      }
    }
    named.forEach(entry -> annotator.attempt(entry, () -> rename(made.get(entry.variable()), entry.value())));
  }

  private static void rename(Variable variable, String name) throws Refusal, UsrException {
    try {
      variable.setName(name, SourceType.USER_DEFINED);
    } catch (DuplicateNameException e) {
      throw Refusal.invalid("Another variable of the function is named \"" + name + "\".");
    }
  }

  /** Finds or makes a variable, and gives it the type unless that is null. */
  private static Variable find(Function function, String place, DataType type, Map<String, Variable> made) throws Refusal, UsrException {
    return place.startsWith(Places.PARAMETER) ? parameter(function, place, type) : local(function, place, type, made);
  }

  private static Variable parameter(Function function, String place, DataType type) throws Refusal, UsrException {
    if (!place.matches(Places.PARAMETER + "[1-9]\\d{0,3}")) {
      throw Places.unknown(place);
    }
    int ordinal = Integer.parseInt(place.substring(Places.PARAMETER.length())) - 1;
    if (function.getSignatureSource() == SourceType.DEFAULT) {
      throw Refusal.invalid("Nothing says where the parameters live. Give the function a signature, or let annotate_native_variable add them.");
    }
    if (ordinal >= function.getParameterCount()) {
      throw Refusal.invalid("The function has no parameter " + (ordinal + 1) + ".");
    }
    if (function.getParameter(ordinal).isAutoParameter()) {
      function.setCustomVariableStorage(true);
    }
    Parameter parameter = function.getParameter(ordinal);
    if (type != null) {
      parameter.setDataType(type, true, true, SourceType.USER_DEFINED);
    }
    return parameter;
  }

  private static Variable local(Function function, String place, DataType type, Map<String, Variable> made) throws Refusal, UsrException {
    Places.Local local = Places.local(function.getProgram(), place);
    VariableStorage storage = local.storage();
    if (type != null && storage.isStackStorage()) {
      storage = new VariableStorage(function.getProgram(), storage.getStackOffset(), type.getLength());
    } else if (type != null && type.getLength() != storage.size()) {
      // The decompiler finds such a variable by its size, so a type of another would silently come loose.
      throw Refusal.invalid("The variable has " + storage.size() + " bytes and is not on the stack, so it cannot take a type of " + type.getLength() + ".");
    }
    String name = null;
    for (Variable other : function.getLocalVariables()) {
      if (other.getFirstUseOffset() != local.firstUse() || !other.getVariableStorage().intersects(storage)) {
        continue;
      }
      for (Map.Entry<String, Variable> taken : made.entrySet()) {
        if (taken.getValue() == other) {
          throw Refusal.invalid("The variables " + taken.getKey() + " and " + place + " overlap, and both are annotated.");
        }
      }
      if (other.getMinAddress().equals(storage.getMinAddress())) {
        if (type == null) {
          return other;
        }
        name = other.getSource() == SourceType.DEFAULT ? null : other.getName();
      }
      function.removeVariable(other);
    }
    DataType stated = type != null ? type : Undefined.getUndefinedDataType(storage.size());
    return function.addLocalVariable(new LocalVariableImpl(name, local.firstUse(), stated, storage, function.getProgram()), SourceType.USER_DEFINED);
  }

  /** list_native_variables. decompiled is null for a function with no code. */
  JsonObject list(Function function, Decompilers.Decompiled decompiled) {
    Map<String, String> places = new HashMap<>();
    annotated.getOrDefault(function.getEntryPoint(), Map.of()).forEach((place, variable) -> places.put(variable.getName(), place));
    List<String> parameters = new ArrayList<>();
    List<JsonObject> rows = new ArrayList<>();
    if (decompiled != null) {
      HighFunction high = decompiled.high();
      LocalSymbolMap locals = high.getLocalSymbolMap();
      for (int i = 0; i < locals.getNumParams(); i++) {
        parameters.add(Places.text(function.getProgram(), locals.getParamSymbol(i).getStorage()));
        rows.add(row(locals.getParamSymbol(i), "place", Places.of(locals.getParamSymbol(i))));
      }
      locals.getSymbols().forEachRemaining(symbol -> {
        if (!symbol.isParameter() && !(symbol instanceof EquateSymbol) && !(symbol instanceof UnionFacetSymbol)) {
          rows.add(row(symbol, "place", places.containsKey(symbol.getName()) ? places.get(symbol.getName()) : Places.of(symbol)));
        }
      });
      high.getGlobalSymbolMap().getSymbols().forEachRemaining(symbol -> {
        if (symbol.getStorage().isMemoryStorage()) {
          rows.add(row(symbol, "address", symbol.getStorage().getMinAddress()));
        }
      });
      rows.subList(parameters.size(), rows.size()).sort(Comparator.comparing((JsonObject row) -> row.has("address")).thenComparing(JsonObject::toString));
    }
    return Json.object("procedure", function.getEntryPoint(), "parameters", String.join(" ", parameters), "variables", rows);
  }

  private static JsonObject row(HighSymbol symbol, String key, Object where) {
    return Json.object("name", symbol.getName(), "type", symbol.getDataType().getDisplayName(), key, where);
  }
}
