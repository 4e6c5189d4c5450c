package org.backwind.worker;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.backwind.formats.NpzWriter;
import org.backwind.inference.Engines;
import org.backwind.inference.Monitor;
import org.backwind.inference.Posterior;
import org.backwind.inference.query.Queries;
import org.backwind.inference.summary.Summary;
import org.backwind.job.ArraySource;
import org.backwind.job.Job;
import org.backwind.job.JobLimits;
import org.backwind.job.JobReader;
import org.backwind.job.QueryReader;
import org.backwind.linalg.Linalg;
import org.backwind.linalg.Workspace;
import org.backwind.model.Query;
import org.backwind.web.Json;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Loads and checks the native libraries, and runs a job through each engine so that a user's first
 * job finds their code compiled. It runs beside the rest of start-up, which then waits for it.
 */
@Component
final class WarmUp implements BeanFactoryPostProcessor, SmartInitializingSingleton {
  /** The compiler vectorises only the loops that it has seen run long. */
  private static final int ROWS = 1200;

  private static final int UNKNOWNS = 80;

  private static final String EXACT =
      """
      {"priors": {"flux": {"distribution": "normal", "mean": 1, "sd": 0.5}}}
      """;
  private static final String SAMPLED =
      """
      {"priors": {"flux": {"distribution": "lognormal", "mean": 1, "sd": 0.5},
                  "sigma": {"distribution": "uniform", "lower": 0.01, "upper": 1, "per": ["site"]}},
       "modelError": {"sd": "sigma", "scale": "modelled", "of": ["flux"]},
       "sampling": {"seed": 1, "maxSeconds": 3}}
      """;

  /** Takes the branches that the other does not, lest their first use throw compiled code away. */
  private static final String ROBUST =
      """
      {"priors": {"flux": {"distribution": "normal", "mean": 1, "sd": 0.5, "lower": 0},
                  "bias": {"distribution": "normal", "mean": 0, "sd": 1, "per": ["site"]},
                  "nu": {"distribution": "gamma", "shape": 2, "rate": 0.1},
                  "sigma": {"distribution": "uniform", "lower": 0.01, "upper": 2}},
       "observations": {"offset": "bias", "degreesOfFreedom": "nu"},
       "modelError": {"sd": "sigma", "floor": 0.2},
       "sampling": {"seed": 1, "maxSeconds": 1}}
      """;

  private CompletableFuture<Void> done = CompletableFuture.completedFuture(null);

  /** The earliest moment at which the settings are known. */
  @Override
  public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
    Environment settings = beans.getBean(Environment.class);
    boolean engines =
        settings.getRequiredProperty("backwind.warm-up", Boolean.class)
            && settings.getRequiredProperty("backwind.workers", Integer.class) > 0;
    done =
        CompletableFuture.runAsync(
            () -> {
              Linalg.start();
              if (engines) {
                Stream.of(
                        withData(EXACT, false),
                        withData(SAMPLED, false),
                        withData(ROBUST, true),
                        withData(SAMPLED, false),
                        withData(SAMPLED, false))
                    .forEach(job -> Workspace.run(() -> solve(job)));
              }
            });
  }

  @Override
  public void afterSingletonsInstantiated() {
    done.join();
  }

  private static void solve(ObjectNode document) {
    Job job = JobReader.check(document, ArraySource.NONE, JobLimits.DEFAULT);
    Engines.check(job.model(), job.engine(), job.sampling());
    Posterior posterior = Engines.solve(job.model(), job.engine(), job.sampling(), Monitor.NONE);
    Json.MAPPER.writeValueAsBytes(Summary.of(posterior, job.sampling().seed(), job.truth()));
    JsonNode closing = Json.MAPPER.readTree("{\"intervene\": {\"flux[0]\": \"0\"}}");
    Query query = QueryReader.read(closing, job, ArraySource.NONE, JobLimits.DEFAULT);
    Json.MAPPER.writeValueAsBytes(Queries.answer(posterior, query, job.sampling().seed()));
    try {
      NpzWriter.write(posterior.state(), OutputStream.nullOutputStream());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * @param floats whether the sensitivity fits in floats, which products read differently
   */
  private static ObjectNode withData(String priors, boolean floats) {
    SplittableRandom random = new SplittableRandom(1);

    ObjectNode job = (ObjectNode) Json.MAPPER.readTree(priors);
    ArrayNode sensitivity = job.putObject("sensitivity").putArray("flux");
    ObjectNode observations = job.withObject("/observations").put("sd", 0.1);
    for (int i = 0; i < ROWS; i++) {
      double[] row =
          random
              .doubles(UNKNOWNS)
              .map(u -> Math.pow(u, 8))
              .map(h -> floats ? (float) h : h)
              .toArray();
      Arrays.stream(row).forEach(sensitivity.addArray()::add);
      observations.withArray("values").add(Arrays.stream(row).sum() * random.nextGaussian(1, 0.1));
      observations.withArray("site").add(i % 2 == 0 ? "east" : "west");
    }
    job.withObject("/totals/all/weights").put("flux", 1);
    return job;
  }
}
