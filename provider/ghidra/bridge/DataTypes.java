package rea.bridge;

import com.google.gson.JsonObject;
import ghidra.program.model.address.Address;
import ghidra.program.model.data.Array;
import ghidra.program.model.data.BitFieldDataType;
import ghidra.program.model.data.BuiltInDataType;
import ghidra.program.model.data.Composite;
import ghidra.program.model.data.DataType;
import ghidra.program.model.data.DataTypeComponent;
import ghidra.program.model.data.Pointer;
import ghidra.program.model.data.SourceArchive;
import ghidra.program.model.data.TypeDef;
import ghidra.program.model.data.Union;
import ghidra.program.model.listing.Data;
import ghidra.program.model.listing.Program;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;

/** list_native_data_types and inspect_native_data_type. Go fills in the members that a kind lacks. */
final class DataTypes {
  private static final int MAX_MEMBERS = 20000;
  private static final int MAX_CANDIDATES = 20;

  private DataTypes() {}

  static List<JsonObject> list(Iterator<DataType> all) {
    List<DataType> named = new ArrayList<>();
    all.forEachRemaining(type -> {
      if (type instanceof Composite || type instanceof ghidra.program.model.data.Enum || type instanceof TypeDef) {
        named.add(type);
      }
    });
    named.sort(Comparator.comparing((DataType type) -> !AnnotatedTypes.declared(type)).thenComparing(DataType::getPathName));
    return named.stream().map(type -> Json.object(
        "id", type.getPathName(),
        "name", type.getName(),
        "kind", type instanceof TypeDef ? "typedef" : type instanceof Union ? "union" : type instanceof Composite ? "struct" : "enum",
        "size_bytes", type.getLength() < 0 || type.isNotYetDefined() ? null : type.isZeroLength() ? (Integer) 0 : (Integer) type.getLength(),
        "annotated", AnnotatedTypes.declared(type))).toList();
  }

  static JsonObject named(Program program, String path) throws Refusal {
    // Ghidra throws on a malformed path, which is one more miss.
    DataType type;
    try {
      type = program.getDataTypeManager().getDataType(path.startsWith("/") ? path : "/" + path);
    } catch (IllegalArgumentException e) {
      type = null;
    }
    if (type == null && !path.startsWith("/")) {
      type = withName(program, path.replaceFirst("^(struct|union|enum|class) +", ""));
    }
    return type == null ? missing(null, "The program has no type with this name or path.") : describe(program, type, null);
  }

  /** Debug information can repeat one type for each source file. */
  private static DataType withName(Program program, String name) throws Refusal {
    List<DataType> found = new ArrayList<>();
    program.getDataTypeManager().findDataTypes(name, found);
    if (found.stream().anyMatch(AnnotatedTypes::declared)) {
      found.removeIf(type -> !AnnotatedTypes.declared(type));
    }
    found.sort(Comparator.comparing(DataType::getPathName));
    if (found.stream().anyMatch(type -> !type.isEquivalent(found.get(0)))) {
      throw Refusal.invalid("Several types are named \"" + name + "\". Give the path of one: "
          + String.join(", ", found.stream().limit(MAX_CANDIDATES).map(DataType::getPathName).toList()) + ".");
    }
    return found.isEmpty() ? null : found.get(0);
  }

  static JsonObject at(Program program, Address address) {
    Data data = address.isMemoryAddress() ? program.getListing().getDefinedDataAt(address) : null;
    if (data == null) {
      return missing(address, "No defined data starts at this address.");
    }
    // A string's type has no length of its own.
    return Json.with(describe(program, data.getDataType(), address), "size_bytes", data.getLength());
  }

  private static JsonObject missing(Address address, String reason) {
    return Json.object("status", "unavailable", "reason", reason, "address", address, "source", "analysis-database", "kind", "unavailable");
  }

  private static JsonObject describe(Program program, DataType type, Address address) {
    SourceArchive archive = type.getSourceArchive();
    boolean local = archive == null || archive.getSourceArchiveID().equals(program.getDataTypeManager().getUniversalID());
    JsonObject reply = Json.object(
        "status", "available",
        "id", type.getPathName(),
        "name", type.getName(),
        "address", address,
        "source", "analysis-database",
        "source_archive", local ? null : archive.getName(),
        "size_bytes", type.getLength() < 0 ? null : type.isZeroLength() ? (Integer) 0 : (Integer) type.getLength(),
        "alignment_bytes", type.getAlignment());
    return switch (type) {
      case Composite composite -> Json.with(listed(reply, "fields", composite.getDefinedComponents(), DataTypes::field),
          "kind", composite instanceof Union ? "union" : "struct", "packing_enabled", composite.isPackingEnabled());
      case ghidra.program.model.data.Enum values -> {
        String[] names = values.getNames();
        Arrays.sort(names);
        listed(reply, "members", names, name -> Json.object("name", name, "value", Long.toString(values.getValue(name))));
        yield Json.with(reply, "kind", "enum");
      }
      case TypeDef alias -> Json.with(reply, "kind", "typedef", "referenced_type", id(alias.getDataType()));
      case Pointer pointer -> Json.with(reply, "kind", "pointer", "referenced_type", id(pointer.getDataType()));
      case Array array -> Json.with(reply, "kind", "array", "referenced_type", id(array.getDataType()),
          "array_count", array.getNumElements(), "array_stride_bytes", array.getElementLength());
      default -> Json.with(reply, "kind", type instanceof BuiltInDataType && type.getLength() > 0 ? "scalar" : "unsupported");
    };
  }

  private static <T> JsonObject listed(JsonObject reply, String key, T[] all, java.util.function.Function<T, ?> shape) {
    return Json.with(reply,
        key, Json.array(Arrays.asList(all).subList(0, Math.min(all.length, MAX_MEMBERS)), shape),
        "total_fields", all.length,
        "truncated", all.length > MAX_MEMBERS);
  }

  private static JsonObject field(DataTypeComponent component) {
    BitFieldDataType bits = component.getDataType() instanceof BitFieldDataType bitField ? bitField : null;
    return Json.object(
        "ordinal", component.getOrdinal(),
        "name", component.getFieldName(),
        "offset_bytes", component.getOffset(),
        "size_bytes", component.getLength(),
        "type_id", id(bits == null ? component.getDataType() : bits.getBaseDataType()),
        "bit_size", bits == null ? null : bits.getBitSize(),
        "bit_offset", bits == null ? null : bits.getBitOffset(),
        "status", "observed",
        "flexible_tail", "unknown");
  }

  private static String id(DataType type) {
    return type == null ? null : type.getPathName();
  }
}
