package rea.bridge;

import ghidra.app.util.NamespaceUtils;
import ghidra.program.model.data.Array;
import ghidra.program.model.data.ArrayDataType;
import ghidra.program.model.data.BuiltInDataType;
import ghidra.program.model.data.DataType;
import ghidra.program.model.data.Pointer;
import ghidra.program.model.data.PointerDataType;
import ghidra.program.model.data.Structure;
import ghidra.program.model.data.StructureDataType;
import ghidra.program.model.data.Undefined;
import ghidra.program.model.lang.CompilerSpec;
import ghidra.program.model.listing.Function;
import ghidra.program.model.listing.Function.FunctionUpdateType;
import ghidra.program.model.listing.Parameter;
import ghidra.program.model.listing.ParameterImpl;
import ghidra.program.model.listing.Program;
import ghidra.program.model.listing.ReturnParameterImpl;
import ghidra.program.model.listing.VariableStorage;
import ghidra.program.model.pcode.FunctionPrototype;
import ghidra.program.model.pcode.HighFunction;
import ghidra.program.model.pcode.HighFunctionDBUtil;
import ghidra.program.model.symbol.Namespace;
import ghidra.program.model.symbol.SourceType;
import ghidra.program.model.symbol.SymbolType;
import ghidra.util.exception.UsrException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * What decompiling a function tells its callers: whether a C++ function takes an object, which its
 * name does not say, and in a small PE file its parameters. Ghidra's analysis learns the same.
 * A finding depends on nothing but its subject, so it is kept for all later questions.
 */
final class Studies {
  /** How many calls away from the function in question a study may be. */
  private static final int PARAMETERS_DEPTH = 2;
  private static final int OBJECT_DEPTH = 4;
  /** The depth of a study that follows every call. */
  private static final int WHOLE_TREE = -1;
  /** A question about a short function must not wait while a huge one is decompiled. */
  private static final int LARGEST_DECOMPILED = 8 << 10;

  enum Topic { OBJECT, PARAMETERS }

  /** The function at entry, whose own callees are studied to the given depth. */
  record Subject(Topic topic, long entry, int depth) {}

  /** A parameter or a result, in terms that outlast a transaction. */
  record Value(DataType type, String storage) {}

  /** Without values, only the convention was learnt; without that, nothing. The first value is the result. */
  record Finding(String convention, boolean customStorage, List<Value> values) {}

  static final Finding NOTHING = new Finding(null, false, null);
  /** The function does not use an object itself, but one of its callees may. It is told from NOTHING by identity. */
  static final Finding MAY_PASS_OBJECT = new Finding(null, false, null);
  private static final Finding TAKES_OBJECT = new Finding(CompilerSpec.CALLING_CONVENTION_thiscall, false, null);
  /** C++ allows these only as members, so their names say enough. */
  private static final Set<String> MEMBER_OPERATORS = Set.of("operator()", "operator[]", "operator->", "operator=");
  /** So does a qualifier, such as const, which can only be an object's. */
  private static final Pattern QUALIFIED_MEMBER = Pattern.compile("_?_ZN[VKRO]");

  private final Atlas atlas;
  private final Prototypes prototypes;
  private final CallTrees callTrees;
  private final Map<Subject, Finding> findings = new ConcurrentHashMap<>();

  Studies(Atlas atlas, Prototypes prototypes) {
    this.atlas = atlas;
    this.prototypes = prototypes;
    callTrees = new CallTrees(atlas);
  }

  /** Returns null if the function needs no study for the sake of the asker, which is null for a question. */
  Subject subject(Function function, Subject asker) {
    long entry = function.getEntryPoint().getOffset();
    if (asker != null && (asker.depth() == 0 || asker.entry() == entry) || function.getCallFixup() != null) {
      return null;
    }
    if (function.getSignatureSource() == SourceType.DEFAULT) {
      return atlas.recoverParameters && !isLarge(function) ? parametersOf(entry, asker) : null;
    }
    if (!mayTakeObject(function)) {
      return null;
    }
    Subject subject = new Subject(Topic.OBJECT, entry, (asker != null && asker.topic() == Topic.OBJECT ? asker.depth() : OBJECT_DEPTH) - 1);
    if (MEMBER_OPERATORS.contains(function.getName())) {
      keep(subject, TAKES_OBJECT);
    }
    return subject;
  }

  private Subject parametersOf(long entry, Subject asker) {
    if (asker == null) {
      return new Subject(Topic.PARAMETERS, entry, callTrees.isSmall(entry) ? WHOLE_TREE : PARAMETERS_DEPTH - 1);
    }
    if (asker.depth() == WHOLE_TREE) {
      return callTrees.precedes(entry, asker.entry()) ? new Subject(Topic.PARAMETERS, entry, WHOLE_TREE) : null;
    }
    return new Subject(Topic.PARAMETERS, entry, atlas.callees(entry).length == 0 ? WHOLE_TREE : 0);
  }

  private static boolean isLarge(Function function) {
    return function.getBody().getNumAddresses() > LARGEST_DECOMPILED;
  }

  private static boolean mayTakeObject(Function function) {
    Namespace parent = function.getParentNamespace();
    return function.hasUnknownCallingConventionName() && !function.hasCustomVariableStorage() && !parent.isGlobal() && !parent.getName(true).equals("std")
        && function.getProgram().getCompilerSpec().getCallingConvention(CompilerSpec.CALLING_CONVENTION_thiscall) != null;
  }

  /** Returns false if the subject has yet to be studied. */
  boolean apply(Subject subject, Function function) {
    Finding finding = findings.get(subject);
    try {
      if (finding != null && finding.values() != null) {
        applyValues(finding, function);
      } else if (finding != null && finding.convention() != null) {
        if (function.getParentNamespace().getSymbol().getSymbolType() == SymbolType.NAMESPACE) {
          NamespaceUtils.convertNamespaceToClass(function.getParentNamespace());
        }
        function.setCallingConvention(finding.convention());
      }
    } catch (UsrException e) {
      // The function stays as its name describes it.
    }
    return finding != null;
  }

  private static void applyValues(Finding finding, Function function) throws UsrException {
    Program program = function.getProgram();
    List<Parameter> parameters = new ArrayList<>();
    Parameter result = null;
    for (Value value : finding.values()) {
      VariableStorage storage = finding.customStorage() ? VariableStorage.deserialize(program, value.storage()) : VariableStorage.UNASSIGNED_STORAGE;
      if (result == null) {
        result = new ReturnParameterImpl(value.type(), storage, true, program);
      } else {
        parameters.add(new ParameterImpl(null, value.type(), storage, program));
      }
    }
    function.updateFunction(finding.convention(), result, parameters,
        finding.customStorage() ? FunctionUpdateType.CUSTOM_STORAGE : FunctionUpdateType.DYNAMIC_STORAGE_FORMAL_PARAMS, true, SourceType.ANALYSIS);
  }

  void keep(Subject subject, Finding finding) {
    findings.put(subject, finding);
  }

  /** Returns null if the subject has yet to be studied. */
  Finding finding(Subject subject) {
    return findings.get(subject);
  }

  /** Nothing comes of a trial that must be repeated. */
  Finding learn(Subject subject, Workbench.Trial trial) throws Refusal, UsrException {
    if (subject.topic() == Topic.OBJECT) {
      Function function = trial.surroundings.functionAt(subject.entry());
      if (subject.depth() == 0) {
        return object(function, trial);
      }
      return new LastArgument(trial.surroundings, function).isUsedInRegister() ? TAKES_OBJECT : NOTHING;
    }
    FunctionLayout layout = trial.layOut(subject.entry());
    Decompilers.Decompiled decompiled = trial.decompile(layout);
    // To say that such a function takes nothing would drop the arguments of every call to it.
    if (decompiled == null || layout.passesArgumentsOn && decompiled.high().getFunctionPrototype().getNumParams() == 0) {
      return NOTHING;
    }
    return parameters(decompiled.high());
  }

  /** A method uses one more argument than its name declares. */
  private Finding object(Function function, Workbench.Trial trial) throws Refusal, UsrException {
    long entry = function.getEntryPoint().getOffset();
    int declared = function.getParameterCount();
    FunctionLayout layout = null;
    if (!isLarge(function)) {
      layout = trial.layOut(entry);
      function.setSignatureSource(SourceType.DEFAULT);
      Decompilers.Decompiled decompiled = trial.decompile(layout);
      int used = decompiled == null ? 0 : arguments(decompiled.high());
      if (used > declared) {
        return used == declared + 1 ? TAKES_OBJECT : NOTHING;
      }
    }
    // Where a type is unknown, as a template's may be, so are the places of the arguments.
    if (function.hasVarArgs() || Arrays.stream(function.getParameters()).anyMatch(parameter -> parameter.getDataType() == DataType.DEFAULT)) {
      return NOTHING;
    }
    Atlas.Symbol symbol = atlas.symbolAt(entry);
    if (symbol != null && QUALIFIED_MEMBER.matcher(symbol.name()).lookingAt()) {
      return TAKES_OBJECT;
    }
    LastArgument last = new LastArgument(trial.surroundings, function);
    if (!last.isOnStack()) {
      return last.isUsedInRegister() ? TAKES_OBJECT : MAY_PASS_OBJECT;
    }
    return last.isReadFromStack((layout != null ? layout : trial.layOut(entry)).reached) ? TAKES_OBJECT : NOTHING;
  }

  /** arm64 has a register apart for the address of a large result. */
  private static int arguments(HighFunction high) {
    FunctionPrototype prototype = high.getFunctionPrototype();
    return (int) IntStream.range(0, prototype.getNumParams()).mapToObj(i -> prototype.getParam(i).getStorage().getRegister())
        .filter(register -> register == null || !register.getName().equals("x8")).count();
  }

  private Finding parameters(HighFunction high) {
    Function function = high.getFunction();
    try {
      HighFunctionDBUtil.commitParamsToDatabase(high, true, HighFunctionDBUtil.ReturnCommitOption.COMMIT_NO_VOID, SourceType.ANALYSIS);
    } catch (UsrException e) {
      return NOTHING;
    }
    String convention = function.getCallingConventionName();
    if (function.getStackPurgeSize() == 0 && function.getParameterCount() > 0 && convention.equals(CompilerSpec.CALLING_CONVENTION_stdcall)) {
      convention = CompilerSpec.CALLING_CONVENTION_cdecl;
    }
    List<Value> values = new ArrayList<>(List.of(value(function.getReturn())));
    for (Parameter parameter : function.getParameters()) {
      if (!parameter.isAutoParameter()) {
        values.add(value(parameter));
      }
    }
    return new Finding(convention, function.hasCustomVariableStorage(), values);
  }

  private Value value(Parameter parameter) {
    return new Value(lasting(parameter.getFormalDataType()), parameter.getVariableStorage().getSerializationString());
  }

  /** A program's own types go when its transaction is rolled back. */
  private DataType lasting(DataType type) {
    if (type == null || type == DataType.DEFAULT) {
      return type;
    }
    return switch (type) {
      case Pointer pointer -> new PointerDataType(lasting(pointer.getDataType()));
      case Array array -> new ArrayDataType(lasting(array.getDataType()), array.getNumElements(), array.getElementLength());
      case BuiltInDataType builtIn -> builtIn.clone(null);
      case Structure named when named.isNotYetDefined() -> new StructureDataType(named.getCategoryPath(), named.getName(), 0); // from a mangled name
      default -> {
        DataType original = prototypes.original(type);
        yield original != null ? original : Undefined.getUndefinedDataType(type.getLength());
      }
    };
  }
}
