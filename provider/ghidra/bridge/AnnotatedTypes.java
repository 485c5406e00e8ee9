package rea.bridge;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import ghidra.program.model.data.ArrayDataType;
import ghidra.program.model.data.CategoryPath;
import ghidra.program.model.data.Composite;
import ghidra.program.model.data.DataType;
import ghidra.program.model.data.DataTypeConflictHandler;
import ghidra.program.model.data.DataTypeManager;
import ghidra.program.model.data.Dynamic;
import ghidra.program.model.data.EnumDataType;
import ghidra.program.model.data.FunctionDefinition;
import ghidra.program.model.data.FunctionDefinitionDataType;
import ghidra.program.model.data.ParameterDefinition;
import ghidra.program.model.data.ParameterDefinitionImpl;
import ghidra.program.model.data.PointerDataType;
import ghidra.program.model.data.Structure;
import ghidra.program.model.data.StructureDataType;
import ghidra.program.model.data.TypeDef;
import ghidra.program.model.data.TypedefDataType;
import ghidra.program.model.data.Union;
import ghidra.program.model.data.UnionDataType;
import ghidra.program.model.listing.Program;
import ghidra.util.exception.UsrException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import rea.bridge.Annotations.Entry;

/** Makes Ghidra's types of the trees that the Go side's package cdecl reads. Each is made when it is first needed, so their order is free. */
final class AnnotatedTypes {
  private static final CategoryPath HOME = new CategoryPath("/annotations");

  /** hint names the type if it has no name. */
  private record Alias(JsonObject type, String hint) {}

  private final DataTypeManager manager;
  private final KnownTypes known;
  private final ConstantExpressions constants = new ConstantExpressions(this);
  private final Map<String, JsonObject> tags = new HashMap<>();
  private final Map<String, Alias> aliases = new HashMap<>();

  private final Map<String, DataType> made = new HashMap<>();
  private final Map<DataType, JsonObject> unfilled = new IdentityHashMap<>();
  private final Deque<DataType> toFill = new ArrayDeque<>();
  private final Set<String> begun = new HashSet<>();
  /** The tags that declarations mention. Only those may be left undefined; any other is more likely a slip. */
  private final Set<String> mentioned = new HashSet<>();

  AnnotatedTypes(Program program, KnownTypes known, List<Entry> declarations) {
    manager = program.getDataTypeManager();
    this.known = known;
    for (Entry declaration : declarations) {
      noteTags(declaration.body());
      for (JsonObject tag : list(declaration.body(), "tags")) {
        tags.put(text(tag, "form") + " " + text(tag, "name"), tag);
        constants.add(tag);
      }
      for (JsonObject alias : list(declaration.body(), "typedefs")) {
        aliases.put(text(alias, "name"), new Alias(alias.getAsJsonObject("type"), declaration.id()));
      }
    }
  }

  static boolean declared(DataType type) {
    return type.getCategoryPath().isAncestorOrSelf(HOME);
  }

  static List<JsonObject> list(JsonObject json, String key) {
    return json.has(key) ? json.getAsJsonArray(key).asList().stream().map(JsonElement::getAsJsonObject).toList() : List.of();
  }

  static String text(JsonObject json, String key) {
    return Json.optionalText(json, key);
  }

  private void noteTags(JsonElement json) {
    if (json instanceof JsonObject object) {
      mentioned.add(text(object, "form") + " " + text(object, "name"));
      object.asMap().values().forEach(this::noteTags);
    } else if (json.isJsonArray()) {
      json.getAsJsonArray().forEach(this::noteTags);
    }
  }

  void declare(Entry declaration) throws Refusal, UsrException {
    for (JsonObject alias : list(declaration.body(), "typedefs")) {
      fill(named(text(alias, "name")));
    }
    for (JsonObject tag : list(declaration.body(), "tags")) {
      if (tag.has("name") || !declaration.body().has("typedefs") && !declaration.id().contains(" ")) {
        fill(tagged(tag, declaration.id()));
      }
    }
  }

  /** Fills the structs that a type leads to through pointers. */
  private <T extends DataType> T complete(T type) throws Refusal, UsrException {
    while (!toFill.isEmpty()) {
      fill(toFill.pop());
    }
    return type;
  }

  /** A type that must have a size. */
  DataType whole(JsonObject type) throws Refusal, UsrException {
    return complete(sized(type(type, "function")));
  }

  /** As whole, but a string takes its size from the data. */
  DataType ofData(JsonObject json) throws Refusal, UsrException {
    DataType type = type(json, "function");
    return type instanceof Dynamic ? type : complete(sized(type));
  }

  int sizeOf(JsonObject type) throws Refusal, UsrException {
    return sized(type(type, "function")).getAlignedLength();
  }

  FunctionDefinition signature(JsonObject type) throws Refusal, UsrException {
    FunctionDefinition signature = function(type, "function");
    for (ParameterDefinition parameter : signature.getArguments()) {
      sized(parameter.getDataType());
    }
    return complete(signature);
  }

  private DataType type(JsonObject json, String hint) throws Refusal, UsrException {
    return switch (text(json, "form")) {
      case "primitive" -> known.primitive(text(json, "name"));
      case "named" -> named(text(json, "name"));
      case "pointer" -> new PointerDataType(type(json.getAsJsonObject("of"), hint), manager);
      case "function" -> function(json, hint);
      case "array" -> {
        DataType element = sized(type(json.getAsJsonObject("of"), hint));
        long count = json.has("count") ? constants.value(json.getAsJsonObject("count")) : 0;
        if (count < 0 || count > Integer.MAX_VALUE / element.getAlignedLength()) {
          throw Refusal.invalid("An array cannot have " + count + " elements of " + element.getDisplayName() + ".");
        }
        yield new ArrayDataType(element, (int) count, -1, manager);
      }
      default -> tagged(json, hint);
    };
  }

  private DataType named(String name) throws Refusal, UsrException {
    Alias alias = aliases.get(name);
    if (alias != null && !made.containsKey(name)) {
      begin(name);
      try {
        DataType base = type(alias.type(), alias.hint());
        // As in "typedef struct node node", which in Ghidra is one type.
        made.put(name, declared(base) && base.getName().equals(name) && !(base instanceof FunctionDefinition)
            ? base : add(new TypedefDataType(home(name), name, base, manager)));
      } finally {
        begun.remove(name);
      }
    }
    if (alias != null) {
      return made.get(name);
    }
    for (String form : List.of("struct", "union", "enum")) {
      if (tags.containsKey(form + " " + name)) {
        return tagged(tags.get(form + " " + name), name);
      }
    }
    DataType type = known.named(name, DataType.class);
    if (type == null) {
      throw undeclared(name);
    }
    return type;
  }

  /** A struct or a union is empty until it is filled, so that it can point to itself. */
  private DataType tagged(JsonObject json, String hint) throws Refusal, UsrException {
    String form = text(json, "form");
    String name = Objects.requireNonNullElse(text(json, "name"), hint);
    String key = form + " " + name + (json.has("name") ? "" : json);
    if (made.containsKey(key)) {
      return made.get(key);
    }
    JsonObject definition = tags.getOrDefault(key, json);
    if (!definition.has("body")) {
      DataType type = known.named(name, form.equals("struct") ? Structure.class : form.equals("union") ? Union.class : ghidra.program.model.data.Enum.class);
      if (type != null) {
        return type;
      }
      if (!mentioned.contains(key) || form.equals("enum")) {
        throw undeclared(form + " " + name);
      }
    }
    DataType type = add(form.equals("enum") ? enumeration(definition, name) : empty(form.equals("union"), home(name), name));
    made.put(key, type);
    if (type instanceof Composite && definition.has("body")) {
      unfilled.put(type, definition);
      toFill.add(type);
    }
    return type;
  }

  private Composite empty(boolean union, CategoryPath category, String name) {
    return union ? new UnionDataType(category, name, manager) : new StructureDataType(category, name, 0, manager);
  }

  private DataType fill(DataType type) throws Refusal, UsrException {
    DataType base = type instanceof TypeDef alias ? alias.getBaseDataType() : type;
    JsonObject definition = unfilled.get(base);
    if (definition == null) {
      return base;
    }
    begin(base.getPathName());
    try {
      Composite filled = empty(base instanceof Union, base.getCategoryPath(), base.getName());
      if (definition.has("packed")) {
        filled.setExplicitPackingValue(1);
      } else {
        filled.setPackingEnabled(true);
      }
      for (JsonObject field : list(definition, "members")) {
        String name = text(field, "name");
        JsonObject json = field.getAsJsonObject("type");
        DataType own = type(json, base.getName() + "_" + Objects.requireNonNullElse(name, filled.getNumComponents()));
        if (field.has("value")) {
          filled.addBitField(own, bits(field, own), name, null);
        } else {
          filled.add(text(json, "form").equals("array") ? own : sized(own), name, null);
        }
      }
      base.replaceWith(filled);
      unfilled.remove(base);
      return base;
    } finally {
      begun.remove(base.getPathName());
    }
  }

  private int bits(JsonObject field, DataType type) throws Refusal, UsrException {
    long bits = constants.value(field.getAsJsonObject("value"));
    if (bits < 0 || bits > (long) type.getLength() * Byte.SIZE) {
      throw Refusal.invalid("A field of " + type.getDisplayName() + " cannot have " + bits + " bits.");
    }
    return (int) bits;
  }

  private DataType sized(DataType type) throws Refusal, UsrException {
    DataType base = fill(type);
    if (base.isNotYetDefined() || base.getLength() <= 0) {
      throw Refusal.invalid("The type " + type.getDisplayName() + " has no known size, so only a pointer can lead to it.");
    }
    return type;
  }

  private DataType enumeration(JsonObject json, String name) throws Refusal, UsrException {
    EnumDataType values = new EnumDataType(home(name), name, Long.BYTES, manager);
    for (JsonObject constant : list(json, "members")) {
      values.add(text(constant, "name"), constants.named(text(constant, "name")));
    }
    int least = json.has("of") ? sizeOf(json.getAsJsonObject("of")) : json.has("packed") ? 1 : manager.getDataOrganization().getIntegerSize();
    values.setLength(Math.max(least, values.getMinimumPossibleLength()));
    return values;
  }

  private FunctionDefinition function(JsonObject json, String hint) throws Refusal, UsrException {
    FunctionDefinitionDataType function = new FunctionDefinitionDataType(HOME.extend("functions"), hint, manager);
    function.setReturnType(type(json.getAsJsonObject("of"), hint + "_result"));
    List<ParameterDefinition> parameters = new ArrayList<>();
    for (JsonObject parameter : list(json, "members")) {
      String name = text(parameter, "name");
      parameters.add(new ParameterDefinitionImpl(name, type(parameter.getAsJsonObject("type"), hint + "_" + Objects.requireNonNullElse(name, parameters.size())), null));
    }
    function.setArguments(parameters.toArray(ParameterDefinition[]::new));
    function.setVarArgs(json.has("variadic"));
    function.setNoReturn(json.has("no_return"));
    if (json.has("convention")) {
      function.setCallingConvention(text(json, "convention"));
    }
    return function;
  }

  /** C lets a typedef and a tag share a name, and Ghidra does not within one category. */
  private CategoryPath home(String name) {
    return manager.getDataType(HOME, name) == null ? HOME : HOME.extend("namesakes");
  }

  private DataType add(DataType type) {
    return manager.addDataType(type, DataTypeConflictHandler.DEFAULT_HANDLER);
  }

  private void begin(String name) throws Refusal {
    if (!begun.add(name)) {
      throw Refusal.invalid("The type " + name.substring(name.lastIndexOf('/') + 1) + " contains itself.");
    }
  }

  private static Refusal undeclared(String name) {
    return Refusal.invalid("No type is named " + name + ". Declare it first; list_native_data_types shows those that there are.");
  }
}
