package rea.bridge;

import ghidra.program.model.address.Address;
import ghidra.program.model.data.DataType;
import ghidra.program.model.data.Undefined;
import ghidra.program.model.listing.Function;
import ghidra.program.model.listing.LocalVariableImpl;
import ghidra.program.model.listing.Variable;
import ghidra.program.model.pcode.HighFunction;
import ghidra.program.model.pcode.HighSymbol;
import ghidra.program.model.symbol.SourceType;
import ghidra.util.exception.InvalidInputException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;

/**
 * Ghidra knows a temporary by a hash of the operations around it, and a register by its size, so
 * a new type elsewhere can cut an annotated variable loose. This finds it again by the instruction that sets it.
 */
final class StrayVariables {
  private StrayVariables() {}

  /** The annotated locals that a decompilation does not show. */
  static List<Variable> of(Function function, HighFunction high) {
    List<Variable> strays = new ArrayList<>(Arrays.asList(function.getLocalVariables()));
    strays.removeIf(variable -> variable.getSource() != SourceType.USER_DEFINED);
    if (!strays.isEmpty()) {
      var shown = high.getLocalSymbolMap().getNameToSymbolMap();
      strays.removeIf(variable -> shown.containsKey(variable.getName()) && (variable.isStackVariable() || shown.get(variable.getName()).getHighVariable() != null));
    }
    return strays;
  }

  /** Returns the function with its strays in their new places, or null if none has one. Reads share the program, so it is not changed. */
  static Function rebound(Function function, HighFunction high) {
    List<Variable> strays = of(function, high);
    if (strays.isEmpty()) {
      return null;
    }
    List<HighSymbol> free = new ArrayList<>(high.getLocalSymbolMap().getNameToSymbolMap().values());
    free.removeIf(symbol -> symbol.isParameter() || function.getProgram().getSymbolTable().getVariableSymbol(symbol.getName(), function) != null
        || symbol.getHighVariable() == null || symbol.getStorage().isStackStorage());
    List<Variable> locals = new ArrayList<>(Arrays.asList(function.getLocalVariables()));
    boolean moved = false;
    for (Variable stray : strays) {
      HighSymbol successor = stray.isStackVariable() ? null : successor(stray, free);
      if (successor != null) {
        free.remove(successor);
        locals.replaceAll(local -> local == stray ? placed(stray, successor) : local);
        moved = true;
      }
    }
    return !moved ? null : (Function) Proxy.newProxyInstance(Function.class.getClassLoader(), new Class<?>[] {Function.class}, (proxy, method, arguments) -> {
      try {
        return method.getName().equals("getLocalVariables") && arguments == null ? locals.toArray(Variable[]::new) : method.invoke(function, arguments);
      } catch (InvocationTargetException e) {
        throw e.getCause();
      }
    });
  }

  /** The only variable that the stray's instruction sets, or the only such one of its size. It never guesses between two. */
  private static HighSymbol successor(Variable stray, Collection<HighSymbol> free) {
    Address set = stray.getFunction().getEntryPoint().addWrap(stray.getFirstUseOffset());
    List<HighSymbol> there = free.stream().filter(symbol -> Places.local(symbol).firstUse() == stray.getFirstUseOffset()
        || Arrays.stream(symbol.getHighVariable().getInstances()).anyMatch(value -> value.getDef() != null && set.equals(value.getPCAddress()))).toList();
    if (there.size() > 1 || !Undefined.isUndefined(stray.getDataType())) {
      there = there.stream().filter(symbol -> symbol.getSize() == stray.getLength()).toList();
    }
    return there.size() == 1 ? there.get(0) : null;
  }

  private static Variable placed(Variable stray, HighSymbol successor) {
    Places.Local place = Places.local(successor);
    DataType type = Undefined.isUndefined(stray.getDataType()) ? Undefined.getUndefinedDataType(successor.getSize()) : stray.getDataType();
    try {
      return new LocalVariableImpl(stray.getName(), place.firstUse(), type, place.storage(), stray.getProgram());
    } catch (InvalidInputException e) {
      return stray;
    }
  }
}
