package rea.bridge;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Tells which functions lead to so little code that all of it can be studied, callees first. */
final class CallTrees {
  private static final int MOST_FUNCTIONS = 64;
  private static final int MOST_BYTES = 24 << 10;

  private final Atlas atlas;
  private final Map<Long, Set<Long>> trees = new ConcurrentHashMap<>();

  CallTrees(Atlas atlas) {
    this.atlas = atlas;
  }

  boolean isSmall(long root) {
    return !tree(root).isEmpty();
  }

  /** Of two functions that lead to each other, the one at the lower address is studied first. */
  boolean precedes(long callee, long caller) {
    return tree(caller).contains(callee) && (!tree(callee).contains(caller) || callee < caller);
  }

  /** Returns the root and all that it leads to, or nothing if that is too much. */
  private Set<Long> tree(long root) {
    return trees.computeIfAbsent(root, key -> {
      Set<Long> tree = new HashSet<>(List.of(root));
      long bytes = 0;
      for (Deque<Long> pending = new ArrayDeque<>(tree); !pending.isEmpty();) {
        long entry = pending.pop();
        for (long callee : atlas.callees(entry)) {
          if (tree.add(callee)) {
            pending.push(callee);
          }
        }
        bytes += atlas.routineAt(entry).size();
        if (tree.size() > MOST_FUNCTIONS || bytes > MOST_BYTES) {
          return Set.of();
        }
      }
      return tree;
    });
  }
}
