package rea.bridge;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import ghidra.program.model.address.Address;
import ghidra.program.model.listing.Program;
import ghidra.util.exception.CancelledException;
import ghidra.util.exception.UsrException;
import ghidra.util.task.TaskMonitor;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Answers the questions that need a decompiler about a target that Ghidra has neither loaded nor analysed. */
final class OnDemand implements Server.Answers {
  /** Each has a copy of the target's memory, so a further one is made only when a question has had to wait. */
  private static final int MAX_WORKBENCHES = Math.min(4, Runtime.getRuntime().availableProcessors());
  private static final int PATIENCE_MILLISECONDS = 100;

  private final Atlas atlas;
  private final Prototypes prototypes;
  private final Studies studies;
  private final BlockingDeque<Workbench> idle = new LinkedBlockingDeque<>();
  private final Semaphore unmade = new Semaphore(MAX_WORKBENCHES - 1);

  OnDemand(JsonObject header, Progress progress) throws Exception {
    progress.enter("open", "laying out the file's memory");
    atlas = Atlas.read(header);
    Program program = BareProgram.of(atlas);
    prototypes = new Prototypes(program);
    studies = new Studies(atlas, prototypes);
    idle.add(new Workbench(atlas, program, prototypes, studies));
  }

  @Override
  public JsonElement handle(String operation, JsonObject parameters, TaskMonitor monitor) throws Refusal, CancelledException {
    Workbench workbench = take(monitor);
    try {
      Annotations annotations = Annotations.of(parameters);
      JsonElement reply = null;
      while (reply == null) {
        reply = workbench.answer(trial -> answer(trial, annotations, operation, parameters, monitor), monitor);
      }
      return reply;
    } finally {
      idle.addFirst(workbench);
    }
  }

  /** Returns null from the trial that checks a new set of annotations, so that what the check makes is in no answer. */
  private JsonElement answer(Workbench.Trial trial, Annotations annotations, String operation, JsonObject parameters, TaskMonitor monitor)
      throws Refusal, UsrException {
    Surroundings surroundings = trial.surroundings;
    LazyAnnotations lazy = surroundings.annotations = new LazyAnnotations(surroundings, annotations, prototypes);
    if (!lazy.ready()) {
      lazy.check(annotations);
      return null;
    }
    Object reply = switch (operation) {
      case "decompile" -> decompile(trial, parameters, monitor);
      case "inspect_native_data_type" -> dataType(surroundings, parameters, monitor);
      case "list_native_data_types" -> DataTypes.list(withAllTypes(surroundings, monitor).getDataTypeManager().getAllDataTypes());
      case "list_native_variables" -> {
        FunctionLayout layout = trial.layOut(address(surroundings, parameters).getOffset());
        yield lazy.annotator.variables.list(layout.function, decompileAnnotated(trial, layout));
      }
      default -> throw Refusal.invalid("The bridge has no operation named \"" + operation + "\".");
    };
    lazy.annotator.requireApplied();
    return Json.of(reply);
  }

  /** Only a decompilation finds the cases of a switch, so it is after one that the whole body is known. */
  private static Decompilers.Decompiled decompileAnnotated(Workbench.Trial trial, FunctionLayout layout) throws Refusal, UsrException {
    Decompilers.Decompiled decompiled = trial.decompile(layout);
    return decompiled != null && trial.surroundings.annotations.applyToBody(layout.function, layout.reached) ? trial.decompile(layout) : decompiled;
  }

  private Workbench take(TaskMonitor monitor) throws CancelledException {
    try {
      while (true) {
        Workbench workbench = idle.pollFirst(PATIENCE_MILLISECONDS, TimeUnit.MILLISECONDS);
        if (workbench != null) {
          return workbench;
        }
        monitor.checkCancelled();
        if (unmade.tryAcquire()) {
          return new Workbench(atlas, BareProgram.of(atlas), prototypes, studies);
        }
      }
    } catch (CancelledException e) {
      throw e;
    } catch (Exception e) {
      throw new IllegalStateException("cannot make another copy of the program", e);
    }
  }

  private static JsonObject decompile(Workbench.Trial trial, JsonObject parameters, TaskMonitor monitor) throws Refusal, UsrException {
    FunctionLayout layout = trial.layOut(address(trial.surroundings, parameters).getOffset());
    Decompilers.Decompiled decompiled = decompileAnnotated(trial, layout);
    if (decompiled == null) {
      return Json.object("pseudocode", null);
    }
    JsonObject reply = Json.object(
        "pseudocode", decompiled.text().code(),
        "warnings", decompiled.text().warnings(),
        "reached", Json.array(layout.reached, range -> Json.object("start", Long.toString(range.getMinAddress().getOffset()), "length", range.getLength())));
    return !parameters.get("facets").getAsBoolean() ? reply : Json.with(reply,
        "signature", Identities.signature(layout.function),
        "locals", Identities.locals(layout.function),
        "native_api", NativeApi.of(layout.function, decompiled, monitor),
        "native_value_flow", ValueFlow.of(decompiled.high()));
  }

  private static JsonObject dataType(Surroundings surroundings, JsonObject parameters, TaskMonitor monitor) throws Refusal, UsrException {
    if (parameters.has("address")) {
      Address address = address(surroundings, parameters);
      if (address.equals(surroundings.program.getImageBase())) {
        FileHeader.define(surroundings);
      }
      surroundings.show(address);
      return DataTypes.at(surroundings.program, address);
    }
    return DataTypes.named(withAllTypes(surroundings, monitor), Json.text(parameters, "type"));
  }

  private static Program withAllTypes(Surroundings surroundings, TaskMonitor monitor) throws UsrException {
    surroundings.annotations.annotator.declareAll();
    // An analysed program has the types that the prototypes of its imports use.
    for (int number = 1; number <= surroundings.atlas.importCount(); number++) {
      monitor.checkCancelled();
      surroundings.imported(number);
    }
    return surroundings.program;
  }

  private static Address address(Surroundings surroundings, JsonObject parameters) throws Refusal {
    return new Addresses(surroundings.program).parse(Json.text(parameters, "address"));
  }
}
