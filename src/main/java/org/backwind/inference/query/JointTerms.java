package org.backwind.inference.query;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.backwind.inference.summary.Marginals;
import org.backwind.inference.summary.Parts;
import org.backwind.model.Derived;
import org.backwind.model.JointQuery;
import org.backwind.model.JointQuery.Input;
import org.backwind.model.Model;
import org.backwind.model.expression.Constant;
import org.backwind.model.expression.Elementwise;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.Gather;
import org.backwind.model.expression.Reduction;
import org.backwind.model.expression.Reference;
import org.jspecify.annotations.Nullable;

/**
 * Splits an expression across jobs into each job's terms, such as {@code jan.UK} or {@code
 * sum(feb.flux)}, and says which terms of different jobs are the same thing. The stated correlation
 * holds between those.
 */
final class JointTerms {
  /**
   * One job's terms, end to end.
   *
   * @param expression over the job's variables
   * @param slots for each element, a number that it shares with its counterparts in other jobs
   */
  record Side(int job, Expression expression, int[] slots) {
    Reference reference() {
      return Expressions.reference("job " + job, slots.length);
    }

    boolean overlaps(Side other) {
      BitSet own = new BitSet();
      Arrays.stream(slots).forEach(own::set);
      return Arrays.stream(other.slots).anyMatch(own::get);
    }
  }

  /** Within one job: for each element a name such as {@code UK[0]}, and the values. */
  private record Term(List<String> names, Expression expression) {}

  private final List<Model> models;
  private final Map<String, Input> inputs = new HashMap<>();
  private final List<Side> sides = new ArrayList<>();
  private final Map<String, Integer> slots = new HashMap<>();
  private final Expression outer;
  private final boolean elementwise;

  JointTerms(List<Model> models, JointQuery query, Expression expression) {
    this.models = models;
    query.inputs().forEach(input -> inputs.put(input.name(), input));
    List<Expression> parts = Parts.largest(expression, this::isTerm);
    Map<Integer, Map<List<String>, Term>> byJob = new TreeMap<>();
    parts.forEach(part -> add(byJob, jobOf(part), part));
    boolean paired =
        byJob.values().stream().allMatch(terms -> terms.size() == 1)
            && parts.stream().map(Expression::size).distinct().count() == 1;
    if (!paired) {
      // Each job also gets the terms that only the others name, which tie it to them.
      List.copyOf(byJob.keySet()).forEach(job -> parts.forEach(part -> add(byJob, job, part)));
    }
    Map<Expression, Expression> replacements = new HashMap<>();
    byJob.forEach(
        (job, terms) -> addSide(job, List.copyOf(terms.values()), paired, parts, replacements));
    outer = Parts.replace(expression, replacements);
    elementwise =
        paired
            && Expressions.nodes(List.of(outer)).stream()
                .allMatch(
                    n ->
                        n instanceof Elementwise
                            || n instanceof Constant
                            || n instanceof Reference);
  }

  List<Side> sides() {
    return sides;
  }

  int slots() {
    return slots.size();
  }

  /** The expression as a function of the sides' references. */
  Expression outer() {
    return outer;
  }

  /**
   * Whether each element uses one slot only, so that the correlations within a job do not matter.
   */
  boolean elementwise() {
    return elementwise;
  }

  /** Picks and sums keep the sign of an error, so the correlation can be stated for them. */
  private boolean isTerm(Expression node) {
    return Expressions.nodes(List.of(node)).stream()
            .allMatch(
                n ->
                    n instanceof Reference
                        || n instanceof Gather
                        || (n instanceof Reduction r && r.kind() == Reduction.Kind.SUM))
        && Expressions.variables(node).stream().map(name -> input(name).job()).distinct().count()
            == 1;
  }

  private Input input(String name) {
    return Objects.requireNonNull(inputs.get(name));
  }

  private int jobOf(Expression part) {
    return input(Expressions.variables(part).iterator().next()).job();
  }

  private void add(Map<Integer, Map<List<String>, Term>> byJob, int job, Expression part) {
    Map<String, Expression> members = new HashMap<>();
    for (String name : Expressions.variables(part)) {
      Input input = input(name);
      Derived other = member(job, input.member());
      Expression member =
          input.job() == job ? input.expression() : other == null ? null : other.expression();
      if (member == null || member.size() != input.expression().size()) {
        return;
      }
      members.put(name, member);
    }
    Term term = new Term(names(part, job), Expressions.substitute(part, members));
    byJob.computeIfAbsent(job, key -> new LinkedHashMap<>()).putIfAbsent(term.names(), term);
  }

  private @Nullable Derived member(int job, String name) {
    Model model = models.get(job);
    return Stream.of(
            model.variables().stream().map(Marginals::subject).toList(),
            model.totals(),
            model.quantities())
        .flatMap(List::stream)
        .filter(subject -> subject.name().equals(name))
        .findFirst()
        .orElse(null);
  }

  private List<String> names(Expression node, int job) {
    if (node instanceof Reference reference) {
      String member = input(reference.name()).member();
      return keys(member, job, node.size()).stream().map(key -> member + "[" + key + "]").toList();
    }
    List<String> all =
        node.arguments().stream().flatMap(argument -> names(argument, job).stream()).toList();
    return node instanceof Gather gather
        ? Arrays.stream(gather.positions()).mapToObj(all::get).toList()
        : List.of("sum" + all.stream().sorted().toList());
  }

  /** Labels, if every job that has the member has the same ones in some order; else positions. */
  private List<String> keys(String member, int job, int size) {
    Derived own = member(job, member);
    Set<String> labels = own == null ? Set.of() : Set.copyOf(own.labels());
    boolean shared =
        labels.size() == size
            && IntStream.range(0, models.size())
                .mapToObj(other -> member(other, member))
                .allMatch(other -> other == null || labels.equals(Set.copyOf(other.labels())));
    return own != null && shared
        ? own.labels()
        : IntStream.range(0, size).mapToObj(Integer::toString).toList();
  }

  private void addSide(
      int job,
      List<Term> terms,
      boolean paired,
      List<Expression> parts,
      Map<Expression, Expression> into) {
    List<String> all = terms.stream().flatMap(term -> term.names().stream()).toList();
    Map<String, Integer> position = new HashMap<>();
    int[] kept =
        IntStream.range(0, all.size())
            .filter(k -> paired || position.putIfAbsent(all.get(k), position.size()) == null)
            .toArray();
    int[] own =
        Arrays.stream(kept)
            .map(
                k ->
                    slots.computeIfAbsent(
                        paired ? Integer.toString(k) : all.get(k), name -> slots.size()))
            .toArray();
    Side side =
        new Side(job, Expressions.gather(terms.stream().map(Term::expression).toList(), kept), own);
    sides.add(side);
    for (Expression part : parts) {
      if (jobOf(part) == job) {
        into.put(
            part,
            paired
                ? side.reference()
                : Expressions.gather(
                    side.reference(),
                    names(part, job).stream()
                        .mapToInt(name -> Objects.requireNonNull(position.get(name)))
                        .toArray()));
      }
    }
  }
}
