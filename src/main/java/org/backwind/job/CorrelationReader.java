package org.backwind.job;

import static org.backwind.job.document.Refusal.need;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.backwind.job.array.ArrayReader;
import org.backwind.job.array.Axis;
import org.backwind.job.array.Covariance;
import org.backwind.job.array.Frame;
import org.backwind.job.array.JobArray;
import org.backwind.job.array.Range;
import org.backwind.job.document.Field;
import org.backwind.model.Correlation;
import org.backwind.model.KernelShape;
import org.backwind.model.expression.Constant;
import org.backwind.model.expression.Expression;
import org.jspecify.annotations.Nullable;

/** Reads a prior's {@code correlation}: first its size, then its fit to the variable. */
final class CorrelationReader {
  private static final double EARTH_RADIUS_KM = 6371;
  private static final int MAX_FACTORS = 16;

  /** A factor with an inferred length is factorised again at every step of the sampler. */
  private static final int MAX_REFACTORED = 500;

  /**
   * A factor that does not know yet which elements it covers.
   *
   * @param axes those of its arrays
   */
  record Draft(Field field, List<Axis> axes, Function<Frame, Correlation.Factor> fit) {
    long size() {
      return Axis.count(axes);
    }
  }

  private final Field field;
  private final Variables variables;
  private final List<Draft> drafts;
  private final int size;

  CorrelationReader(Field field, Variables variables) {
    this.field = field;
    this.variables = variables;
    if (field.items().isEmpty() || field.items().size() > MAX_FACTORS) {
      throw field.fault("must have from 1 to " + MAX_FACTORS + " factors");
    }
    List<@Nullable Draft> attempts = new ArrayList<>();
    field.items().forEach(item -> attempts.add(item.attempt(this::draft)));
    drafts = attempts.stream().map(draft -> need(draft)).toList();
    long product = Axis.count(drafts.stream().flatMap(draft -> draft.axes().stream()).toList());
    field.reading().limitVector(field, product);
    size = (int) product;
  }

  int size() {
    return size;
  }

  Correlation fit(Frame variable) {
    String factors =
        String.join(" × ", drafts.stream().map(draft -> Long.toString(draft.size())).toList());
    variable.requireSize(
        p -> field.report(drafts.size() == 1 ? p : p + "; its factors are " + factors),
        size,
        "element");
    List<Frame> frames = FactorOrder.frames(drafts, variable);
    List<Correlation.@Nullable Factor> fitted = new ArrayList<>();
    for (int k = 0; k < drafts.size(); k++) {
      Draft draft = drafts.get(k);
      Frame frame = frames.get(k);
      fitted.add(draft.field().attempt(f -> draft.fit().apply(frame)));
    }
    return new Correlation(fitted.stream().map(factor -> need(factor)).toList());
  }

  private Draft draft(Field factor) {
    List<String> present =
        JobSchema.fields("CorrelationFactor").stream()
            .filter(factor.expect("CorrelationFactor")::has)
            .toList();
    return switch (String.join(" ", present)) {
      case "identity" -> {
        int count = Elements.size(factor.get("identity"));
        yield new Draft(
            factor, List.of(Axis.plain(count)), frame -> new Correlation.Identity(count));
      }
      case "matrix" -> {
        JobArray matrix = need(factor.get("matrix").attempt(Covariance::square));
        yield new Draft(
            factor,
            matrix.rowAxes(),
            frame -> new Correlation.Given(Covariance.of(matrix, frame, null).asCorrelation()));
      }
      case "kernel length lat lon" ->
          kernel(factor, length -> variables.positive(length, "km"), CorrelationReader::places);
      case "kernel length time" -> kernel(factor, this::duration, CorrelationReader::times);
      default ->
          throw factor.fault(
              "must have 'matrix'; or 'identity'; or 'kernel' and 'length' with 'lat'"
                  + " and 'lon' or with 'time'");
    };
  }

  private Expression duration(Field length) {
    if (length.node().isNumber()) {
      throw length.fault("must be a duration such as P30D, or a variable in hours");
    }
    return variables.hours(length);
  }

  private record Points(List<Axis> axes, double[][] coordinates) {}

  private static Draft kernel(
      Field factor, Function<Field, Expression> lengths, Function<Field, Points> locate) {
    KernelShape shape = factor.get("kernel").attempt(kernel -> kernel.choice(KernelShape.class));
    Expression length = factor.get("length").attempt(lengths);
    Points points = locate.apply(factor);
    double[][] all = points.coordinates();
    if (!(need(length) instanceof Constant) && all.length > MAX_REFACTORED) {
      throw factor
          .get("length")
          .fault(
              "can be inferred for up to %d points, and this factor has %d"
                  .formatted(MAX_REFACTORED, all.length));
    }
    return new Draft(
        factor,
        points.axes(),
        frame -> {
          int[] order = frame.order(factor, points.axes());
          double[][] ordered =
              order == null
                  ? all
                  : Arrays.stream(order).mapToObj(i -> all[i]).toArray(double[][]::new);
          return new Correlation.Kernel(need(shape), need(length), ordered);
        });
  }

  private static Points times(Field factor) {
    JobArray time = need(factor.get("time").attempt(f -> ArrayReader.read(f).requireVector()));
    double[] seconds = need(time.field().attempt(f -> time.seconds()));
    double[][] hours =
        Arrays.stream(seconds)
            .mapToObj(s -> new double[] {(s - seconds[0]) / 3600})
            .toArray(double[][]::new);
    return new Points(time.axes(), hours);
  }

  /** A list of places, or a grid if the two arrays lie along dimensions of different names. */
  private static Points places(Field factor) {
    JobArray lat = factor.get("lat").attempt(f -> degrees(f, Range.LATITUDE));
    JobArray lon = need(factor.get("lon").attempt(f -> degrees(f, Range.LONGITUDE)));
    List<Axis> axes = need(lat).axes();
    double[] north = need(lat).numbers();
    double[] east = lon.numbers();
    boolean grid =
        axes.size() == 1
            && lon.rank() == 1
            && axes.get(0).name() != null
            && lon.axes().get(0).name() != null
            && !axes.get(0).namedAs(lon.axes().get(0));
    if (grid) {
      factor.reading().claimVector(factor, (long) north.length * east.length);
      factor.reading().claimValues(factor, 5L * north.length * east.length);
      return new Points(
          Stream.concat(axes.stream(), lon.axes().stream()).toList(),
          IntStream.range(0, north.length * east.length)
              .mapToObj(i -> cartesian(north[i / east.length], east[i % east.length]))
              .toArray(double[][]::new));
    }
    axes = axes.isEmpty() ? lon.axes() : axes;
    Frame frame = Frame.of(factor.get("lat").path(), axes);
    factor.reading().claimValues(factor, 5L * frame.size());
    double[] paired = JobArray.pick(east, lon.join(frame, "element"));
    return new Points(
        axes,
        IntStream.range(0, frame.size())
            .mapToObj(i -> cartesian(north[north.length == 1 ? 0 : i], paired[i]))
            .toArray(double[][]::new));
  }

  private static JobArray degrees(Field field, Range range) {
    JobArray array = ArrayReader.read(field);
    range.check(field, array.numbers());
    return array;
  }

  private static double[] cartesian(double latitude, double longitude) {
    double north = Math.toRadians(latitude);
    double east = Math.toRadians(longitude);
    double fromAxis = EARTH_RADIUS_KM * Math.cos(north);
    return new double[] {
      fromAxis * Math.cos(east), fromAxis * Math.sin(east), EARTH_RADIUS_KM * Math.sin(north)
    };
  }
}
