package rea.bridge;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import ghidra.program.model.address.Address;
import ghidra.program.model.listing.Function;
import ghidra.program.model.listing.Program;
import ghidra.program.model.symbol.Symbol;
import ghidra.util.exception.CancelledException;
import ghidra.util.task.TaskMonitor;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;

/**
 * Answers questions about one analysed program. They may run side by side.
 * Go has checked each request's parameters and filled in their defaults.
 */
final class Operations implements Server.Answers {
  private static final int SHORT_FUNCTION_BYTES = 256;
  private static final String FILE_OFFSET = "file-offset:";

  private final Program program;
  private final Source source;
  private final Addresses addresses;
  private final Resolver resolver;
  private final Inventory inventory;
  private final FileOffsets offsets;
  private final Decompilers decompilers;
  private final AnnotatedProgram annotated;

  Operations(Program program, Source source) {
    this.program = program;
    this.source = source;
    addresses = new Addresses(program);
    resolver = new Resolver(program, addresses);
    inventory = new Inventory(program);
    offsets = new FileOffsets(program, source);
    decompilers = new Decompilers(program);
    annotated = new AnnotatedProgram(program, addresses, () -> {
      inventory.forget();
      decompilers.forgetTexts();
    });
  }

  /** Decompiles one short function, so that the next question need not wait for a decompiler to start. */
  @Override
  public void warmUp() throws Refusal, CancelledException {
    annotated.under(null, TaskMonitor.DUMMY, applied -> {
      for (Function function : program.getFunctionManager().getFunctions(true)) {
        if (!function.isThunk() && function.getBody().getNumAddresses() <= SHORT_FUNCTION_BYTES) {
          return Dossier.of(function, decompilers, TaskMonitor.DUMMY);
        }
      }
      return null;
    });
  }

  @Override
  public JsonElement handle(String operation, JsonObject parameters, TaskMonitor monitor) throws Refusal, CancelledException {
    return annotated.under(Annotations.of(parameters), monitor, applied -> Json.of(answer(operation, parameters, applied, monitor)));
  }

  private Object answer(String operation, JsonObject parameters, Annotator applied, TaskMonitor monitor) throws Refusal, CancelledException {
    return switch (operation) {
      case "list_documents" -> List.of(source.document());
      case "list_segments" -> inventory.segments();
      case "list_procedures" -> rows(inventory.procedures.get(monitor));
      case "list_strings" -> rows(parameters.has("address") ? inventory.stringsAt(address(parameters)) : inventory.strings.get(monitor));
      case "list_names" -> rows(parameters.has("address") ? inventory.namesAt(address(parameters))
          : parameters.has("name") ? inventory.named(Json.text(parameters, "name"), monitor) : inventory.names.get(monitor));
      case "list_imports" -> Imports.imports(program, monitor);
      case "list_exports" -> Imports.exports(program, addresses, monitor);
      case "search_strings" -> TextSearch.run(inventory.strings, parameters, monitor);
      case "search_procedures" -> TextSearch.run(inventory.procedures, parameters, monitor);
      case "read_binary_inventory_summary" -> Json.object(
          "document", source.document(),
          "segments", inventory.segments(),
          "procedure_count", inventory.procedures.get(monitor).size(),
          "string_count", inventory.strings.get(monitor).size());

      case "address_name" -> {
        Symbol symbol = program.getSymbolTable().getPrimarySymbol(address(parameters));
        yield symbol == null ? null : symbol.getName(true);
      }
      case "procedure_address" -> procedure(parameters, monitor).getEntryPoint();
      case "resolve_containing_procedure" -> Procedures.containing(program, address(parameters));
      case "xrefs" -> Uses.xrefs(program, resolver.addressOrName(Json.text(parameters, "address"), monitor));
      case "find_uses" -> Uses.find(program, resolver.addressOrName(Json.text(parameters, "address"), monitor));

      case "read_bytes" -> MemoryReader.readBytes(program, address(parameters), Json.required(parameters, "length").getAsLong());
      case "address_to_file_offset" -> offsets.describe(address(parameters), monitor);
      case "search_bytes" -> new ByteSearch(program, offsets, parameters).run(
          optionalAddress(parameters, "start"), optionalAddress(parameters, "end"), optionalAddress(parameters, "resume"), monitor);
      case "inspect_native_load_image" -> LoadImage.observe(program, source, monitor);

      case "procedure_assembly" -> Procedures.assembly(procedure(parameters, monitor), monitor);
      case "read_function_instructions" -> Procedures.instructions(procedure(parameters, monitor), monitor);
      case "procedure_pseudo_code" -> pseudocode(Json.text(parameters, "procedure"), monitor);
      case "procedure_info" -> Procedures.info(procedure(parameters, monitor), monitor);
      case "procedure_callers" -> Procedures.callers(procedure(parameters, monitor), monitor);
      case "procedure_callees" -> Procedures.callees(procedure(parameters, monitor), monitor);
      case "procedure_references" -> Procedures.references(procedure(parameters, monitor), Json.text(parameters, "direction"), monitor);
      case "analyze_function" -> Dossier.of(procedure(parameters, monitor), decompilers, monitor);

      case "inspect_native_instruction" -> Instructions.inspect(program, address(parameters));
      case "resolve_native_call_targets" -> Instructions.callTargets(program, address(parameters));
      case "inspect_native_data_type" -> parameters.has("type")
          ? DataTypes.named(program, Json.text(parameters, "type"))
          : DataTypes.at(program, address(parameters));
      case "list_native_data_types" -> DataTypes.list(program.getDataTypeManager().getAllDataTypes());
      case "list_native_variables" -> {
        Function function = procedure(parameters, monitor);
        yield applied.variables.list(function, decompilers.decompile(function, monitor));
      }
      case "export_program" -> pack(monitor);
      default -> throw Refusal.invalid("The bridge has no operation named \"" + operation + "\".");
    };
  }

  /** Returns the file's path. The Go side asks this only of a Ghidra that it then ends. */
  private String pack(TaskMonitor monitor) throws CancelledException {
    File packed = new File("program.gzf").getAbsoluteFile();
    try {
      program.saveToPackedFile(packed, monitor);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return packed.getPath();
  }

  private JsonObject pseudocode(String text, TaskMonitor monitor) throws Refusal, CancelledException {
    return text.startsWith(FILE_OFFSET)
        ? pseudocodeAtOffset(text.substring(FILE_OFFSET.length()), monitor)
        : Procedures.pseudocode(resolver.procedure(text, monitor), decompilers, monitor);
  }

  private JsonObject pseudocodeAtOffset(String text, TaskMonitor monitor) throws Refusal, CancelledException {
    long offset = FileOffsets.parse(text);
    Address address = offsets.addressOf(offset, monitor);
    Function function = Resolver.containing(program, address);
    if (function == null) {
      throw Refusal.invalid("File offset " + text + " is loaded at " + Addresses.format(address) + ", which is in no function.");
    }
    return Json.with(Procedures.pseudocode(function, decompilers, monitor), "selection", Json.object(
        "file_offset", offset, "mapped_address", address, "procedure_address", function.getEntryPoint()));
  }

  private Function procedure(JsonObject parameters, TaskMonitor monitor) throws Refusal, CancelledException {
    return resolver.procedure(Json.text(parameters, "procedure"), monitor);
  }

  private Address address(JsonObject parameters) throws Refusal {
    return addresses.parse(Json.text(parameters, "address"));
  }

  private Address optionalAddress(JsonObject parameters, String name) throws Refusal {
    String text = Json.optionalText(parameters, name);
    return text == null ? null : addresses.parse(text);
  }

  private static JsonArray rows(List<Inventory.Row> rows) {
    return Json.array(rows, Inventory.Row::json);
  }
}
