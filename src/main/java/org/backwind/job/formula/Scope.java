package org.backwind.job.formula;

import static org.backwind.job.document.Refusal.need;
import static org.backwind.job.document.Wording.hint;
import static org.backwind.job.document.Wording.quote;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.backwind.job.document.Field;
import org.backwind.job.document.Place;
import org.jspecify.annotations.Nullable;

/**
 * The names that expressions may use: variables, data, totals and quantities. They may be declared
 * in any order, and are then read so that each comes after those that it uses.
 */
public final class Scope {
  private static final int MAX_NAMES = 10_000;
  private static final int LONGEST_NAME = 200;

  private record Declaration(Field field, List<String> texts, Function<Field, Value> reader) {}

  private record Visit(String name, Iterator<String> uses) {}

  private final Map<String, Supplier<Value>> given = new LinkedHashMap<>();
  private final Map<String, Declaration> declared = new LinkedHashMap<>();
  private final Map<String, Value> values = new HashMap<>();

  /** Adds a name from a finished job, which a declaration may hide. */
  public void give(String name, Supplier<Value> value) {
    given.put(name, value);
  }

  /**
   * Declares a name.
   *
   * @param texts the expressions that its reader will compile
   */
  public void declare(String name, Field field, List<String> texts, Function<Field, Value> reader) {
    if (declared.size() == MAX_NAMES) {
      throw field.reading().pastLimit(field, "is one name too many; the limit is " + MAX_NAMES);
    }
    if (name.isBlank() || name.length() > LONGEST_NAME || !printable(name)) {
      field.report("needs a name of 1 to " + LONGEST_NAME + " printable characters");
    }
    Declaration earlier = declared.putIfAbsent(name, new Declaration(field, texts, reader));
    if (earlier != null) {
      field.report("has the same name as " + earlier.field().path());
    }
  }

  /** Whether a text is free of control characters and of halves of characters. */
  public static boolean printable(String text) {
    return text.codePoints()
        .noneMatch(c -> Character.isISOControl(c) || Character.getType(c) == Character.SURROGATE);
  }

  /** Reads every declaration, depth first and without recursion, as hierarchies can be deep. */
  public void resolve() {
    Set<String> seen = new HashSet<>();
    Set<String> open = new LinkedHashSet<>();
    Deque<Visit> stack = new ArrayDeque<>();
    Iterator<String> roots = declared.keySet().iterator();
    while (roots.hasNext() || !stack.isEmpty()) {
      Iterator<String> uses = stack.isEmpty() ? roots : stack.getFirst().uses();
      if (uses.hasNext()) {
        String name = uses.next();
        if (seen.add(name)) {
          open.add(name);
          stack.push(new Visit(name, uses(name)));
        } else if (open.contains(name)) {
          List<String> cycle =
              new ArrayList<>(open.stream().dropWhile(n -> !n.equals(name)).toList());
          cycle.add(name);
          need(declared.get(name))
              .field()
              .report("depends on itself in a cycle: " + String.join(" → ", cycle));
        }
      } else {
        String name = stack.pop().name();
        open.remove(name);
        Declaration declaration = need(declared.get(name));
        Value value = declaration.field().attempt(declaration.reader());
        if (value != null) {
          values.put(name, value);
        }
      }
    }
  }

  private Iterator<String> uses(String name) {
    return need(declared.get(name)).texts().stream()
        .flatMap(text -> (knows(text) ? List.of(text) : Syntax.names(text)).stream())
        .filter(declared::containsKey)
        .distinct()
        .iterator();
  }

  public boolean knows(String name) {
    return declared.containsKey(name) || given.containsKey(name);
  }

  /** The value of a name. One whose declaration is at fault adds no further fault. */
  public Value get(Place place, String name) {
    if (!knows(name)) {
      throw place.fault("names " + quote(name) + ", an unknown variable" + hint(name, names()));
    }
    Supplier<Value> outer = declared.containsKey(name) ? null : given.get(name);
    return outer == null ? need(values.get(name)) : values.computeIfAbsent(name, n -> outer.get());
  }

  /** The numbers that a name stands for. */
  public Value.Numbers numbers(Field field, String name) {
    return new Operations(field.reading(), null).numbers(field, get(field, name));
  }

  /** The value of every declaration, in order. None is at fault. */
  public Map<String, Value> values() {
    Map<String, Value> all = new LinkedHashMap<>();
    declared.keySet().forEach(name -> all.put(name, need(values.get(name))));
    return all;
  }

  /** Null for a declaration at fault. */
  public @Nullable Value find(String name) {
    return values.get(name);
  }

  private Collection<String> names() {
    Set<String> names = new LinkedHashSet<>(declared.keySet());
    names.addAll(given.keySet());
    return names;
  }
}
