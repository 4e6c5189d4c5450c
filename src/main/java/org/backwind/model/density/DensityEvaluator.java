package org.backwind.model.density;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.commons.rng.UniformRandomProvider;
import org.backwind.linalg.Vectors;
import org.backwind.linalg.Workspace;
import org.backwind.model.Variable;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Slots;
import org.backwind.model.expression.Tape;
import org.jspecify.annotations.Nullable;

/** Evaluates a joint density at several points (lanes) at once. It belongs to one thread. */
public final class DensityEvaluator {
  private final JointDensity density;
  private final List<Variable> variables;
  private final String[] names;
  private final int[] offsets;
  private final int lanes;
  private final Tape tape;
  private final Slots prior;
  private final Slots inputs;
  private final List<Slots> modelValues;

  /** Made on first use, since many callers want the prior alone. */
  private final @Nullable Supplier<LikelihoodEvaluator> likelihood;

  /** The log density of each discrete state in each lane, at the last evaluation of the value. */
  private final double[][] byState;

  private final double[] stateValue;
  private final double[][] stateGradient;
  private final double[][] inputGradient;

  public DensityEvaluator(JointDensity density, int lanes) {
    this.density = density;
    this.lanes = lanes;
    variables = density.space().continuous().variables();
    names = variables.stream().map(v -> Coordinates.reference(v).name()).toArray(String[]::new);
    offsets =
        variables.stream().mapToInt(v -> density.space().continuous().offset(v.name())).toArray();
    List<Expression> outputs = new ArrayList<>(List.of(density.prior(), density.inputs()));
    variables.forEach(variable -> outputs.add(density.value(variable)));
    List<Expression> reported =
        density.space().model().variables().stream().map(density::value).toList();
    outputs.addAll(reported);
    tape = new Tape(outputs, lanes, Set.of(names));
    prior = tape.slots(density.prior());
    inputs = tape.slots(density.inputs());
    modelValues = reported.stream().map(tape::slots).toList();
    Likelihood observations = density.likelihood();
    likelihood =
        observations == null
            ? null
            : Workspace.lazy(() -> new LikelihoodEvaluator(observations, lanes));
    byState = new double[lanes][density.states().size()];
    stateValue = new double[lanes];
    stateGradient = new double[lanes][density.dimension()];
    inputGradient = new double[lanes][density.inputs().size()];
  }

  public JointDensity density() {
    return density;
  }

  public int lanes() {
    return lanes;
  }

  /**
   * Writes the log density, which is −∞ where it is undefined, and its gradient, with the discrete
   * states summed out. Either may be left out.
   */
  public void evaluate(
      double[][] positions, double @Nullable [] value, double @Nullable [][] gradient) {
    place(positions);
    int states = density.states().size();
    if (states == 1) {
      evaluateState(0, value, gradient);
      return;
    }
    double[] total = value == null ? new double[lanes] : value;
    Arrays.fill(total, Double.NEGATIVE_INFINITY);
    for (int lane = 0; gradient != null && lane < lanes; lane++) {
      Arrays.fill(gradient[lane], 0);
    }
    for (int state = 0; state < states; state++) {
      evaluateState(state, stateValue, gradient == null ? null : stateGradient);
      for (int lane = 0; lane < lanes; lane++) {
        double term = stateValue[lane];
        byState[lane][state] = term;
        if (term > Double.NEGATIVE_INFINITY) {
          total[lane] =
              Math.max(term, total[lane]) + Math.log1p(Math.exp(-Math.abs(term - total[lane])));
          if (gradient != null) {
            double share = Math.exp(term - total[lane]);
            Vectors.scale(1 - share, gradient[lane]);
            Vectors.addScaled(share, stateGradient[lane], gradient[lane]);
          }
        }
      }
    }
  }

  private void evaluateState(int state, double @Nullable [] value, double @Nullable [][] gradient) {
    for (int lane = 0; lane < lanes; lane++) {
      enter(state, lane);
    }
    tape.forward();
    if (likelihood != null) {
      likelihood.get().evaluate(inputs.value(), value, gradient == null ? null : inputGradient);
    }
    for (int lane = 0; value != null && lane < lanes; lane++) {
      double sum = prior.value()[lane][0] + (likelihood == null ? 0 : value[lane]);
      value[lane] = sum < Double.POSITIVE_INFINITY ? sum : Double.NEGATIVE_INFINITY;
    }
    if (gradient != null) {
      pullBack(1, inputGradient, gradient);
    }
  }

  /**
   * Evaluates the prior alone, in one discrete state for each lane, and returns the likelihood's
   * inputs there. {@link #pullBack} and {@link #values} then apply to those points.
   */
  public double[][] forward(double[][] positions, int[] states) {
    place(positions);
    for (int lane = 0; lane < lanes; lane++) {
      enter(states[lane], lane);
    }
    tape.forward();
    return inputs.value();
  }

  /** The gradient of {@code priorWeight · prior + inputWeights · inputs}; zero where undefined. */
  public void pullBack(
      double priorWeight, double @Nullable [][] inputWeights, double[][] gradient) {
    tape.clearAdjoints();
    for (int lane = 0; lane < lanes; lane++) {
      if (prior.differentiated()) {
        prior.adjoint()[lane][0] = priorWeight;
      }
      if (inputWeights != null && inputs.differentiated()) {
        Vectors.addScaled(1, inputWeights[lane], inputs.adjoint()[lane]);
      }
    }
    tape.backward();
    for (int lane = 0; lane < lanes; lane++) {
      Arrays.fill(gradient[lane], 0);
      for (int v = 0; v < names.length; v++) {
        tape.addGradient(names[v], lane, gradient[lane], offsets[v]);
      }
      if (!Double.isFinite(Vectors.dot(gradient[lane], gradient[lane]))) {
        Arrays.fill(gradient[lane], 0);
      }
    }
  }

  /**
   * Draws each lane's discrete state given its position, or without a generator takes the
   * likeliest.
   */
  public int[] states(double[][] positions, @Nullable UniformRandomProvider random) {
    int[] chosen = new int[lanes];
    if (density.states().size() > 1) {
      evaluate(positions, null, null);
      for (int lane = 0; lane < lanes; lane++) {
        double best = Double.NEGATIVE_INFINITY;
        for (int state = 0; state < byState[lane].length; state++) {
          // The Gumbel-max trick.
          double score =
              byState[lane][state]
                  - (random == null ? 0 : Math.log(-Math.log(random.nextDouble())));
          if (score > best) {
            best = score;
            chosen[lane] = state;
          }
        }
      }
    }
    return chosen;
  }

  /** A copy of every variable's value in each lane. */
  public List<Map<String, double[]>> values(double[][] positions, int[] states) {
    forward(positions, states);
    List<Map<String, double[]>> points = new ArrayList<>();
    for (int lane = 0; lane < lanes; lane++) {
      Map<String, double[]> point = new HashMap<>(density.states().get(states[lane]));
      for (Variable variable : variables) {
        point.put(variable.name(), tape.slots(density.value(variable)).value()[lane].clone());
      }
      density.addNoise(positions[lane], point);
      points.add(point);
    }
    return points;
  }

  /** The model's variables, end to end, at the last points and in the last discrete states. */
  public void readValues(double[][] into) {
    int at = 0;
    for (Slots variable : modelValues) {
      int size = variable.value()[0].length;
      for (int lane = 0; lane < lanes; lane++) {
        System.arraycopy(variable.value()[lane], 0, into[lane], at, size);
      }
      at += size;
    }
  }

  private void place(double[][] positions) {
    for (int lane = 0; lane < lanes; lane++) {
      for (int v = 0; v < names.length; v++) {
        tape.set(names[v], lane, positions[lane], offsets[v]);
      }
    }
  }

  private void enter(int state, int lane) {
    if (!density.space().discrete().isEmpty()) {
      density.states().get(state).forEach((name, values) -> tape.set(name, lane, values, 0));
    }
  }
}
