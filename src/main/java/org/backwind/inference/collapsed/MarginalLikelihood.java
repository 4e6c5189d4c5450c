package org.backwind.inference.collapsed;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.backwind.linalg.Vectors;
import org.backwind.linalg.Workspace;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Slots;
import org.backwind.model.expression.Step;

/** log p(values | hyperparameters) as an expression, with its gradient. */
final class MarginalLikelihood extends Expression {
  private final Form form;
  private final List<Part> parts;

  /** The arguments as the form knows them, which stay the same when the arguments are replaced. */
  private final List<Expression> names;

  private MarginalLikelihood(
      Form form, List<Part> parts, List<Expression> names, List<Expression> arguments) {
    super(1, arguments);
    this.form = form;
    this.parts = parts;
    this.names = names;
  }

  static MarginalLikelihood of(Form form, Columns columns) {
    Set<Expression> names = new LinkedHashSet<>(form.inputs());
    names.add(columns.tail());
    for (Part part : columns.parts()) {
      names.add(part.scale());
      names.addAll(part.lengths());
    }
    return new MarginalLikelihood(form, columns.parts(), List.copyOf(names), List.copyOf(names));
  }

  double evaluate(Form.Evaluator evaluator, Inputs inputs) {
    for (Part part : parts) {
      if (!inputs.positive(part.scale()) || !part.lengths().stream().allMatch(inputs::positive)) {
        return Double.NEGATIVE_INFINITY;
      }
    }
    double value = evaluator.evaluate(inputs);
    return Double.isFinite(value) ? value : Double.NEGATIVE_INFINITY;
  }

  @Override
  public Expression with(List<Expression> replacements) {
    return new MarginalLikelihood(form, parts, names, replacements);
  }

  @Override
  protected Step step(Slots slots) {
    Supplier<Form.Evaluator> evaluator = Workspace.lazy(form::evaluator);
    List<Inputs> lanes = Stream.generate(() -> new Inputs(names)).limit(slots.lanes()).toList();
    return new Step() {
      @Override
      public void forward() {
        for (int lane = 0; lane < lanes.size(); lane++) {
          Inputs inputs = lanes.get(lane);
          for (int k = 0; k < names.size(); k++) {
            Vectors.copy(slots.argument(k).value()[lane], inputs.of(names.get(k)));
          }
          double value = evaluate(evaluator.get(), inputs);
          slots.value()[lane][0] = value;
          inputs.clearDerivatives();
          if (slots.differentiated() && Double.isFinite(value)) {
            evaluator.get().differentiate(inputs);
          }
        }
      }

      @Override
      public void backward() {
        for (int k = 0; k < names.size(); k++) {
          for (int lane = 0; slots.argument(k).differentiated() && lane < lanes.size(); lane++) {
            Vectors.addScaled(
                slots.adjoint()[lane][0],
                lanes.get(lane).derivative(names.get(k)),
                slots.argument(k).adjoint()[lane]);
          }
        }
      }
    };
  }
}
