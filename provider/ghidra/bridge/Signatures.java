package rea.bridge;

import ghidra.program.model.data.FunctionDefinition;
import ghidra.program.model.data.ParameterDefinition;
import ghidra.program.model.data.Undefined;
import ghidra.program.model.lang.CompilerSpec;
import ghidra.program.model.listing.Function;
import ghidra.program.model.listing.Function.FunctionUpdateType;
import ghidra.program.model.listing.Parameter;
import ghidra.program.model.listing.ParameterImpl;
import ghidra.program.model.listing.Program;
import ghidra.program.model.listing.ReturnParameterImpl;
import ghidra.program.model.listing.VariableStorage;
import ghidra.program.model.listing.VariableUtilities;
import ghidra.program.model.symbol.SourceType;
import ghidra.util.exception.UsrException;
import java.util.ArrayList;
import java.util.List;

/** Gives a function its parameters. */
final class Signatures {
  private Signatures() {}

  /** A signature lists every parameter, this too. */
  static void declare(Function function, FunctionDefinition signature) throws UsrException {
    Program program = function.getProgram();
    List<Parameter> parameters = new ArrayList<>();
    for (ParameterDefinition given : signature.getArguments()) {
      parameters.add(new ParameterImpl(given.getName(), given.getDataType(), program));
    }
    boolean hasThis = !parameters.isEmpty() && Function.THIS_PARAM_NAME.equals(parameters.get(0).getName());
    String convention = signature.getCallingConventionName();
    if (program.getCompilerSpec().getCallingConvention(convention) == null) {
      convention = convention(function, hasThis);
    }
    // Ghidra supplies a method's first parameter itself, and lets its type be changed only under custom storage.
    Parameter self = convention.equals(CompilerSpec.CALLING_CONVENTION_thiscall) && !parameters.isEmpty() ? parameters.remove(0) : null;
    function.updateFunction(convention, new ReturnParameterImpl(signature.getReturnType(), program), parameters,
        FunctionUpdateType.DYNAMIC_STORAGE_FORMAL_PARAMS, true, SourceType.USER_DEFINED);
    function.setVarArgs(signature.hasVarArgs());
    if (signature.hasNoReturn()) {
      function.setNoReturn(true);
    }
    for (Parameter supplied : function.getParameters()) {
      if (self != null && supplied.isAutoParameter() && Function.THIS_PARAM_NAME.equals(supplied.getName())) {
        function.setCustomVariableStorage(true);
        function.getParameter(supplied.getOrdinal()).setDataType(self.getDataType(), SourceType.USER_DEFINED);
        return;
      }
    }
  }

  /**
   * Fixes where the parameters live, as Ghidra's window does when one of them is renamed. Their types
   * stay undefined, which leaves the decompiler free to infer them.
   */
  static void place(Function function, String places) throws Refusal, UsrException {
    Program program = function.getProgram();
    List<Parameter> placed = new ArrayList<>();
    for (String place : places.split("\\s+")) {
      VariableStorage storage = Places.storage(program, place);
      placed.add(new ParameterImpl(null, Undefined.getUndefinedDataType(storage.size()), storage, program));
    }
    if (function.getSignatureSource() != SourceType.DEFAULT && VariableUtilities.storageMatches(placed, function.getParameters())) {
      return;
    }
    String convention = convention(function, false);
    for (FunctionUpdateType how : List.of(FunctionUpdateType.DYNAMIC_STORAGE_ALL_PARAMS, FunctionUpdateType.CUSTOM_STORAGE)) {
      function.updateFunction(convention, null, placed, how, true, SourceType.USER_DEFINED);
      if (VariableUtilities.storageMatches(placed, function.getParameters())) {
        break;
      }
    }
    function.setSignatureSource(SourceType.USER_DEFINED);
  }

  /** The function's own convention, else the default one. */
  private static String convention(Function function, boolean hasThis) {
    boolean usable = function.getCallingConvention() != null
        && (hasThis || !function.getCallingConventionName().equals(CompilerSpec.CALLING_CONVENTION_thiscall));
    return usable ? function.getCallingConventionName() : function.getProgram().getCompilerSpec().getDefaultCallingConvention().getName();
  }
}
