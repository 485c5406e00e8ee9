package rea.bridge;

import ghidra.program.model.data.AbstractIntegerDataType;
import ghidra.program.model.data.BuiltInDataTypeManager;
import ghidra.program.model.data.DataType;
import ghidra.program.model.data.DataTypeManager;
import ghidra.program.model.data.FunctionDefinition;
import ghidra.program.model.data.FunctionDefinitionDataType;
import ghidra.program.model.data.TypedefDataType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the types that annotations may name without declaring them. */
final class KnownTypes {
  private static final Map<String, String> PRIMITIVES = Map.of(
      "signed char", "schar", "unsigned char", "uchar", "unsigned short", "ushort", "unsigned int", "uint", "unsigned long", "ulong",
      "long long", "longlong", "unsigned long long", "ulonglong", "long double", "longdouble", "_Bool", "bool");
  private static final Pattern STANDARD = Pattern.compile("(u?)int(8|16|32|64|ptr)_t|(size_t)|ssize_t|ptrdiff_t");

  private final DataTypeManager manager;
  private final Supplier<Prototypes> archives;
  private final boolean analysed;
  private final Map<String, Optional<DataType>> found = new HashMap<>();

  KnownTypes(DataTypeManager manager, Supplier<Prototypes> archives, boolean analysed) {
    this.archives = archives;
    this.analysed = analysed;
    this.manager = manager;
  }

  DataType primitive(String name) {
    String own = name.endsWith("__int128") ? name.startsWith("unsigned") ? "uint16" : "int16" : PRIMITIVES.getOrDefault(name, name);
    return found.computeIfAbsent("/" + own, path -> Optional.of(BuiltInDataTypeManager.getDataTypeManager().getDataType(path).clone(manager))).get();
  }

  /** Returns one of the program's types, of Ghidra's own, of stdint.h, or of the platform's type archives; or null. */
  DataType named(String name, Class<?> kind) {
    return found.computeIfAbsent(kind.getName() + name, any -> (analysed ? among(manager, name, kind) : Optional.<DataType>empty())
        .or(() -> among(BuiltInDataTypeManager.getDataTypeManager(), name, kind))
        .or(() -> Optional.ofNullable(standard(name)).filter(kind::isInstance))
        .or(() -> archives.get().archives().stream().flatMap(archive -> among(archive, name, kind).stream()).findFirst())).orElse(null);
  }

  private Optional<DataType> among(DataTypeManager source, String name, Class<?> kind) {
    List<DataType> all = new ArrayList<>();
    source.findDataTypes(name, all);
    return all.stream()
        .filter(type -> kind.isInstance(type) && !(type instanceof FunctionDefinition) && !AnnotatedTypes.declared(type))
        .min(Comparator.comparing(DataType::isNotYetDefined).thenComparing(DataType::getPathName))
        .map(type -> type.clone(manager));
  }

  private DataType standard(String name) {
    Matcher integer = STANDARD.matcher(name);
    if (integer.matches()) {
      boolean sized = integer.group(2) != null && !integer.group(2).equals("ptr");
      int size = sized ? Integer.parseInt(integer.group(2)) / Byte.SIZE : manager.getDataOrganization().getPointerSize();
      return new TypedefDataType(name, "u".equals(integer.group(1)) || integer.group(3) != null
          ? AbstractIntegerDataType.getUnsignedDataType(size, manager) : AbstractIntegerDataType.getSignedDataType(size, manager)).clone(manager);
    }
    return switch (name) { // as pseudocode spells them
      case "undefined" -> DataType.DEFAULT;
      case "code" -> new FunctionDefinitionDataType(name, manager);
      default -> null;
    };
  }
}
