package org.backwind.model.expression;

import java.util.ArrayList;
import java.util.List;

/** Elements picked by position from the arguments, which are laid end to end. */
public final class Gather extends Expression {
  private final int[] positions;

  Gather(List<Expression> sources, int[] positions) {
    super(positions.length, sources);
    this.positions = positions;
  }

  public int[] positions() {
    return positions;
  }

  @Override
  public Expression with(List<Expression> replacements) {
    return new Gather(replacements, positions);
  }

  /** Consecutive elements of one argument, which land at consecutive positions. */
  private record Run(int argument, int from, int to, int length) {}

  private List<Run> runs() {
    List<Run> runs = new ArrayList<>();
    for (int i = 0; i < positions.length; ) {
      int argument = 0;
      int from = positions[i];
      while (from >= arguments().get(argument).size()) {
        from -= arguments().get(argument++).size();
      }
      int most = Math.min(positions.length - i, arguments().get(argument).size() - from);
      int length = 1;
      while (length < most && positions[i + length] == positions[i] + length) {
        length++;
      }
      runs.add(new Run(argument, from, i, length));
      i += length;
    }
    return runs;
  }

  @Override
  protected Step step(Slots slots) {
    Run[] runs = runs().toArray(Run[]::new);
    return new Step() {
      @Override
      public void forward() {
        for (Run run : runs) {
          double[][] source = slots.argument(run.argument).value;
          for (int lane = 0; lane < source.length; lane++) {
            System.arraycopy(source[lane], run.from, slots.value[lane], run.to, run.length);
          }
        }
      }

      @Override
      public void backward() {
        for (Run run : runs) {
          double[][] source = slots.argument(run.argument).adjoint;
          for (int lane = 0; source != null && lane < source.length; lane++) {
            double[] adjoint = slots.adjoint()[lane];
            double[] into = source[lane];
            if (run.from == run.to) {
              // The JIT vectorises a loop only if its arrays have the same index.
              for (int k = run.to; k < run.to + run.length; k++) {
                into[k] += adjoint[k];
              }
            } else {
              for (int k = 0; k < run.length; k++) {
                into[run.from + k] += adjoint[run.to + k];
              }
            }
          }
        }
      }
    };
  }
}
