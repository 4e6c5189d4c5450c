package org.backwind.inference.mcmc;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.backwind.inference.Draws;
import org.backwind.linalg.Parallel;
import org.backwind.model.Variable;

/** Keeps the draws, and thins them by half whenever there would be too many. */
final class Recorder {
  private final List<Variable> variables;
  private final int mostLength;

  /** For each chain, its kept draws. */
  private final List<List<double[]>> kept = new ArrayList<>();

  private int stride;
  private int transitions;
  private final Tally tally = new Tally();

  Recorder(List<Variable> variables, int stride, int mostLength) {
    this.stride = stride;
    this.variables = variables;
    this.mostLength = mostLength;
    IntStream.range(0, Ensemble.CHAINS).forEach(chain -> kept.add(new ArrayList<>()));
  }

  /**
   * Runs each chain until it has made so many transitions in all, or time is up.
   *
   * @param progress hears how many the first group has made
   */
  void extendTo(int total, Sampler sampler, Clock clock, IntConsumer progress) {
    while (total / stride > mostLength) {
      stride *= 2;
      kept.replaceAll(
          draws ->
              IntStream.range(0, draws.size())
                  .filter(k -> k % 2 == 0)
                  .mapToObj(draws::get)
                  .collect(Collectors.toList()));
    }
    Tally[] tallies =
        Stream.generate(Tally::new).limit(sampler.ensemble().groups()).toArray(Tally[]::new);
    Parallel.forEach(
        sampler.ensemble().groups(),
        group -> {
          Chains chains = sampler.ensemble().group(group);
          List<List<double[]>> own =
              kept.subList(group * chains.count(), (group + 1) * chains.count());
          // A result needs some draws, however little time there is.
          for (int t = transitions;
              t < total && !(clock.expired() && own.get(0).size() >= 4);
              t++) {
            tallies[group].add(sampler.transition(group));
            if (t % stride == 0) {
              double[][] values = chains.draw();
              IntStream.range(0, own.size()).forEach(lane -> own.get(lane).add(values[lane]));
            }
            if (group == 0) {
              progress.accept(t);
            }
          }
        });
    Arrays.stream(tallies).forEach(tally::add);
    transitions = total;
  }

  /** The transitions that each chain has made. */
  int transitions() {
    return transitions;
  }

  Tally tally() {
    return tally;
  }

  Draws draws() {
    int length = kept.stream().mapToInt(List::size).min().orElseThrow();
    Map<String, double[]> values = new LinkedHashMap<>();
    int offset = 0;
    for (Variable variable : variables) {
      int size = variable.size();
      double[] all = new double[Math.multiplyExact(Ensemble.CHAINS * length, size)];
      for (int chain = 0; chain < Ensemble.CHAINS; chain++) {
        for (int draw = 0; draw < length; draw++) {
          double[] value = kept.get(chain).get(draw);
          System.arraycopy(value, offset, all, (chain * length + draw) * size, size);
        }
      }
      values.put(variable.name(), all);
      offset += size;
    }
    return new Draws(Ensemble.CHAINS, length, values);
  }
}
