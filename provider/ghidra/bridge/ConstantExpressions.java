package rea.bridge;

import com.google.gson.JsonObject;
import ghidra.util.exception.UsrException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Works out the sizes and the constants in declarations. */
final class ConstantExpressions {
  /** A constant lies steps after the last one of its enum that states a value. stated is null if none does. */
  private record Constant(JsonObject stated, int steps) {}

  private final AnnotatedTypes types;
  private final Map<String, Constant> constants = new HashMap<>();
  private final Map<String, Long> values = new HashMap<>();
  private final Set<String> begun = new HashSet<>();

  ConstantExpressions(AnnotatedTypes types) {
    this.types = types;
  }

  void add(JsonObject tag) {
    Constant last = new Constant(null, -1);
    for (JsonObject member : AnnotatedTypes.list(tag, "members")) {
      if (!member.has("type")) {
        last = member.has("value") ? new Constant(member.getAsJsonObject("value"), 0) : new Constant(last.stated(), last.steps() + 1);
        constants.put(AnnotatedTypes.text(member, "name"), last);
      }
    }
  }

  long named(String name) throws Refusal, UsrException {
    if (!values.containsKey(name)) {
      Constant constant = constants.get(name);
      if (constant == null || !begun.add(name)) {
        throw Refusal.invalid("The constant " + name + (constant == null ? " is not declared." : " depends on itself."));
      }
      try {
        values.put(name, (constant.stated() == null ? 0 : value(constant.stated())) + constant.steps());
      } finally {
        begun.remove(name);
      }
    }
    return values.get(name);
  }

  long value(JsonObject expression) throws Refusal, UsrException {
    if (expression.has("number")) {
      return Long.parseUnsignedLong(Json.text(expression, "number"));
    } else if (expression.has("constant")) {
      return named(Json.text(expression, "constant"));
    } else if (expression.has("size_of")) {
      return types.sizeOf(expression.getAsJsonObject("size_of"));
    }
    String operator = Json.text(expression, "operator");
    List<JsonObject> operands = AnnotatedTypes.list(expression, "operands");
    long left = operands.size() == 2 ? value(operands.getFirst()) : 0;
    long right = value(operands.getLast());
    if (right == 0 && "/%".contains(operator)) {
      throw Refusal.invalid("A constant is divided by zero.");
    }
    return switch (operator) {
      case "~" -> ~right;
      case "+" -> left + right;
      case "-" -> left - right;
      case "*" -> left * right;
      case "/" -> left / right;
      case "%" -> left % right;
      case "<<" -> left << right;
      case ">>" -> left >> right;
      case "&" -> left & right;
      case "^" -> left ^ right;
      default -> left | right;
    };
  }
}
