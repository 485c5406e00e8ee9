package rea.bridge;

import ghidra.app.util.NamespaceUtils;
import ghidra.program.model.data.Array;
import ghidra.program.model.data.ArrayDataType;
import ghidra.program.model.data.BuiltInDataType;
import ghidra.program.model.data.DataType;
import ghidra.program.model.data.Pointer;
import ghidra.program.model.data.PointerDataType;
import ghidra.program.model.data.Undefined;
import ghidra.program.model.lang.CompilerSpec;
import ghidra.program.model.listing.Function;
import ghidra.program.model.listing.Function.FunctionUpdateType;
import ghidra.program.model.listing.Parameter;
import ghidra.program.model.listing.ParameterImpl;
import ghidra.program.model.listing.Program;
import ghidra.program.model.listing.ReturnParameterImpl;
import ghidra.program.model.listing.VariableStorage;
import ghidra.program.model.pcode.HighFunction;
import ghidra.program.model.pcode.HighFunctionDBUtil;
import ghidra.program.model.symbol.Namespace;
import ghidra.program.model.symbol.SourceType;
import ghidra.program.model.symbol.SymbolType;
import ghidra.util.exception.UsrException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What decompiling a function tells its callers: whether a C++ function takes an object, which its
 * name does not say, and in a small PE file its parameters. Ghidra's analysis learns the same.
 * A finding depends on nothing but its subject, so it is kept for all later questions.
 */
final class Studies {
  /** How many calls away from the function in question a study may be. */
  static final int DEPTH = 2;
  /** A question about a short function must not wait for a huge one. */
  private static final int LARGEST_SUBJECT = 8 << 10;
  /** Up to this size Ghidra's analysis recovers the parameters in a PE file. */
  private static final int SMALL_IMAGE = 2 << 20;

  /** The function at entry, whose own callees are studied to the given depth. */
  record Subject(long entry, int depth) {}

  /** A parameter or a result, in terms that outlast a transaction. */
  record Value(DataType type, String storage) {}

  /** Without values, only the convention was learnt; without that, nothing. The first value is the result. */
  record Finding(String convention, boolean customStorage, List<Value> values) {}

  static final Finding NOTHING = new Finding(null, false, null);
  private static final Finding TAKES_OBJECT = new Finding(CompilerSpec.CALLING_CONVENTION_thiscall, false, null);
  /** C++ allows these only as members, so their names say enough. */
  private static final Set<String> MEMBER_OPERATORS = Set.of("operator()", "operator[]", "operator->", "operator=");

  private final Prototypes prototypes;
  private final boolean recoversParameters;
  private final Map<Subject, Finding> findings = new ConcurrentHashMap<>();

  Studies(Atlas atlas, Prototypes prototypes) {
    this.prototypes = prototypes;
    recoversParameters = atlas.format.equals("pe") && atlas.blocks.stream().mapToLong(block -> block.size).sum() < SMALL_IMAGE;
  }

  /** Returns null if the function needs no study at this distance from the question. */
  Subject subject(Function function, int depth) {
    if (depth == 0 || function.getCallFixup() != null || function.getBody().getNumAddresses() > LARGEST_SUBJECT) {
      return null;
    }
    long entry = function.getEntryPoint().getOffset();
    if (function.getSignatureSource() == SourceType.DEFAULT) {
      return recoversParameters ? new Subject(entry, depth - 1) : null;
    }
    if (!mayTakeObject(function)) {
      return null;
    }
    Subject subject = new Subject(entry, 0);
    if (MEMBER_OPERATORS.contains(function.getName())) {
      keep(subject, TAKES_OBJECT);
    }
    return subject;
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

  /** declared is the number of parameters that the function's name gives, or -1. The decompiler was not told of them. */
  Finding learn(FunctionLayout layout, int declared, HighFunction high) {
    if (declared < 0) {
      // To say that such a function takes nothing would drop the arguments of every call to it.
      return layout.passesArgumentsOn && high.getFunctionPrototype().getNumParams() == 0 ? NOTHING : parameters(high);
    }
    return high.getFunctionPrototype().getNumParams() == declared + 1 ? TAKES_OBJECT : NOTHING;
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
      default -> {
        DataType original = prototypes.original(type);
        yield original != null ? original : Undefined.getUndefinedDataType(type.getLength());
      }
    };
  }
}
