package org.backwind.job.array;

import static org.backwind.job.document.Wording.count;
import static org.backwind.job.document.Wording.quote;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.backwind.arrays.ArrayException;
import org.backwind.arrays.DataArray;
import org.backwind.arrays.NumberArray;
import org.backwind.job.document.Field;
import org.backwind.linalg.MatrixSource;
import tools.jackson.databind.JsonNode;

/** Arrays that are written out in the job, as nested lists. */
public final class InlineArrays {
  private static final int MAX_RANK = 8;
  private static final Set<String> SPELLED = Set.of("Infinity", "+Infinity", "-Infinity", "NaN");

  /** Values of which the one at {@code firstWord} is not a number. */
  private record Texts(@Override String[] texts, @Override int[] shape, int firstWord)
      implements DataArray {
    @Override
    public Kind kind() {
      return Kind.TEXT;
    }

    @Override
    public double[] numbers() {
      throw new ArrayException(
          "it has the text %s at position %d, where a number is needed"
              .formatted(quote(texts[firstWord]), firstWord),
          null);
    }

    @Override
    public MatrixSource matrix() {
      return new NumberArray(numbers(), shape).matrix();
    }
  }

  private InlineArrays() {}

  /** Whether a value is one of the numbers that JSON can only give as a string. */
  public static boolean spelledNumber(JsonNode value) {
    return value.isString() && SPELLED.contains(value.stringValue());
  }

  static DataArray read(Field field) {
    List<Integer> lengths = new ArrayList<>();
    for (JsonNode node = field.node(); node.isArray(); node = node.path(0)) {
      lengths.add(node.size());
    }
    if (lengths.size() > MAX_RANK) {
      throw field.fault("has " + lengths.size() + " dimensions; the most is " + MAX_RANK);
    }
    int[] shape = lengths.stream().mapToInt(Integer::intValue).toArray();
    List<JsonNode> leaves = new ArrayList<>();
    collect(field, field.node(), shape, new int[shape.length], 0, leaves);
    field.reading().claimValues(field, leaves.size());
    for (int i = 0; i < leaves.size(); i++) {
      if (leaves.get(i).isString() && !spelledNumber(leaves.get(i))) {
        String[] texts =
            leaves.stream()
                .map(leaf -> leaf.isNull() ? "" : leaf.asString())
                .toArray(String[]::new);
        return new Texts(texts, shape, i);
      }
    }
    return new NumberArray(leaves.stream().mapToDouble(InlineArrays::number).toArray(), shape);
  }

  private static void collect(
      Field field, JsonNode node, int[] shape, int[] at, int depth, List<JsonNode> leaves) {
    if (depth == shape.length && node.isValueNode()) {
      leaves.add(node);
    } else if (depth < shape.length && node.isArray() && node.size() == shape[depth]) {
      for (at[depth] = 0; at[depth] < node.size(); at[depth]++) {
        collect(field, node.get(at[depth]), shape, at, depth + 1, leaves);
      }
    } else {
      Field item = field;
      for (int axis = 0; axis < depth; axis++) {
        item = item.items().get(at[axis]);
      }
      String found =
          node.isArray() ? "a list of " + count(node.size(), "value") : Field.describe(node);
      String wanted =
          depth == shape.length
              ? "a single value"
              : "a list of " + shape[depth] + ", like the first";
      throw item.fault("is " + found + ", but must be " + wanted);
    }
  }

  private static double number(JsonNode leaf) {
    if (leaf.isNumber()) {
      return leaf.numberValue().doubleValue();
    }
    if (leaf.isBoolean()) {
      return leaf.booleanValue() ? 1 : 0;
    }
    return leaf.isString() ? Double.parseDouble(leaf.stringValue()) : Double.NaN;
  }
}
