package org.backwind.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.backwind.job.Faults.assertOnly;
import static org.backwind.job.Faults.with;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FaultsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '§',
      textBlock =
          """
          sensitivity: {flux: [[1, 2], [3, 4]]} | /sensitivity/flux | sensitivity.flux has 2 rows, observations.values has 3
          sensitivity: {flux: [[1, 3, 5], [2, 4, 6]]} | /sensitivity/flux | it looks transposed
          sensitivity: {flux: [[1, 2], [3, null], [5, 'Infinity']]} | /sensitivity/flux | NaN at row 1, column 1 (and at 1 more)
          sensitivity: {flux: [[1, 2], [3], [5, 6]]} | /sensitivity/flux/1 | a list of 1 value, but must be a list of 2
          sensitivity: {flux: [[1, 2], [3, 'x'], [5, 6]]} | /sensitivity/flux | the text 'x' at position 3
          sensitivity: {flux: {file: 'h.npy'}} | /sensitivity/flux/file | no file 'h.npy'
          sensitivity: {flx: [1, 2, 3]} | /sensitivity/flx | did you mean 'flux'?
          observations: {values: [3, 'Infinity', 11]} | /observations/values | Infinity at row 1
          observations: {sd: [1, 0, 1]} | /observations/sd | is 0 at row 1, but must be positive
          observations: {sd: -2} | /observations/sd | is -2, but
          observations: {sd: [1, null, 1]} | /observations/sd | NaN at row 1
          observations: {sd: [1, 1]} | /observations/sd | has 2 rows, observations.values has 3
          observations: {sd: null} | /observations/sd | is required
          observations: {wieght: 2} | /observations/wieght | did you mean 'weight'?
          observations: {weight: 0} | /observations/weight | must be positive
          observations: {use: [1, 2, 0]} | /observations/use | true or false
          observations: {time: ['2019-01-01', '2019-02-30', '2019']} | /observations/time | '2019-02-30' at position 1
          observations: {offset: 1, priorModelled: 2} | /observations/offset | together with priorModelled
          observations: {offset: 'flux'} | /observations/offset | give its variable a 'per'
          observations: {sd: null, covariance: [[1, 0, 0], [0.5, 1, 0], [0, 0, 1]]} | /observations/covariance | not symmetric: it is 0.5 at row 1, column 0 and 0 at row 0, column 1
          observations: {sd: null, covariance: [[1, 0.9, -0.9], [0.9, 1, 0.9], [-0.9, 0.9, 1]]} | /observations/covariance | not positive semidefinite
          observations: {sd: null, covariance: [[1, 0, 0], [0, 1, 0], [0, 0, 1]]}, modelError: {sd: 1, floor: 2} | /modelError/floor | no single meaning
          observations: {degreesOfFreedom: 4}, modelError: {sd: 1, timescale: 'PT6H'} | /observations/degreesOfFreedom | no single meaning
          observations: {sd: 0}, modelError: {sd: [1, 0, 1]} | /modelError/sd | zero at row 1
          observations: {priorModelled: [3, 7, 11]}, priors: {flux: {distribution: 'flat', mean: null, sd: null}} | /observations/priorModelled | prior mean of 'flux'
          observations: {values: {simulate: {truth: {flux: [1, 2, 3]}}}} | /observations/values/simulate/truth/flux | has 3 elements, sensitivity.flux has 2 columns
          modelError: {sd: 1, scale: 'modelled'} | /modelError/of | must name the variables
          modelError: {sd: 1, scale: 'modeled', of: ['flux']} | /modelError/scale | did you mean 'modelled'?
          modelError: {sd: 1, timescale: '6h'} | /modelError/timescale | ISO 8601 duration
          modelError: {sd: 's'}, priors: {s: {distribution: 'normal', mean: 0, sd: 1}} | /modelError/sd | allows negative values
          priors: {flux: {distribution: 'gaussian'}} | /priors/flux/distribution | the choices are 'flat', 'normal'
          priors: {flux: {mean: [1, 2, 3]}} | /priors/flux/mean | has 3 elements, sensitivity.flux has 2 columns
          priors: {flux: {sd: [1, -1e-9]}} | /priors/flux/sd | is -1e-9 at element 1
          priors: {flux: {rate: 1}} | /priors/flux/rate | does not apply
          priors: {flux: {mean: 'mu'}} | /priors/flux/mean | 'mu', an unknown variable
          priors: {flux: {lower: 2, upper: 1}} | /priors/flux/upper | above the lower bound, 2
          priors: {flux: {distribution: 'lognormal', upper: 0}} | /priors/flux/upper | leaves nothing
          priors: {flux: {size: 3}} | /priors/flux/size | sensitivity.flux has 2 columns
          priors: {flux: {labels: ['a']}} | /priors/flux/labels | has 1 label,
          priors: {flux: {per: ['mnth']}} | /priors/flux/per/0 | did you mean 'month'?
          priors: {flux: {per: ['day']}} | /priors/flux/per | has 3 elements
          priors: {flux: {sd: null, covariance: [[1, 2], [2, 1]]}} | /priors/flux/covariance | not positive semidefinite: it is 2
          priors: {flux: {sd: null, covariance: 1}} | /priors/flux/covariance | has 1 row,
          priors: {flux: {correlation: [{matrix: [[2, 0], [0, 1]]}]}} | /priors/flux/correlation/0/matrix | ones on its diagonal
          priors: {flux: {correlation: [{identity: 2}, {identity: 3}]}} | /priors/flux/correlation | its factors are 2 × 3
          priors: {flux: {correlation: [{kernel: 'gaussian', length: 9, lat: [0, 91], lon: 0}]}} | /priors/flux/correlation/0/lat | is 91 at element 1
          priors: {flux: {sd: 's', lower: 0, correlation: [{identity: 2}]}, s: {distribution: 'exponential', mean: 1}} | /priors/flux/lower | no single meaning
          priors: {flux: {mean: 'a'}, a: {distribution: 'normal', mean: 'q', sd: 1}}, quantities: {q: 'sum(flux)'} | /priors/flux | flux → a → q → flux
          priors: {k: {distribution: 'categorical', probabilities: [0.5, 0.6]}} | /priors/k/probabilities | sum to 1, not 1.1
          priors: {k: {distribution: 'categorical', probabilities: [0.5, 0.5], size: 11}} | /priors/k | 2048 joint states
          totals: {'a/b': {weights: {flux: [1, 2, 3]}}} | /totals/a~1b/weights/flux | has 3 elements
          totals: {flux: {weights: {flux: 1}}} | /totals/flux | same name as priors.flux
          sampling: {targetEss: 1.5} | /sampling/targetEss | a whole number
          sampling: {method: 'metropolis', stepSize: {}} | /sampling/stepSize/flux | is required
          observations: {site: ['TAC', 'MHD', 'tac ']} | /observations/site | has both 'TAC' and 'tac '
          engine: 7 | /engine | must be a string, not 7
          """)
  void aFaultIsReportedOnceWithItsNumbers(String changes, String pointer, String detail) {
    assertOnly(Faults.of(with(changes)), pointer, detail);
  }

  @Test
  void everyFaultIsListed() {
    String job =
        with(
            """
            sensitivity: {flux: [[1, null], [3, 4]], ghost: [1, 1, 1]}, observations: {sd: -1, use: [true]},
            priors: {flux: {sd: -1, mean: [1, 2, 3], colour: 'red'}}, totals: {T: {weights: {flux: [1]}}},
            modelError: {sd: 1, power: -1}, conditions: ['flux ='], engine: 'fast'
            """);
    assertThat(Faults.of(job))
        .extracting(Fault::pointer)
        .containsExactlyInAnyOrder(
            "/sensitivity/flux",
            "/sensitivity/flux",
            "/sensitivity/ghost",
            "/observations/sd",
            "/observations/use",
            "/priors/flux/sd",
            "/priors/flux/mean",
            "/priors/flux/colour",
            "/totals/T/weights/flux",
            "/modelError/power",
            "/conditions/0",
            "/engine");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "priors: {x: {distribution: 'flat', size: 9000000000}}",
        "priors: {x: {distribution: 'normal', mean: 0, sd: 1, correlation: [{identity: 999}, {identity: 999}]}}",
        "priors: {x: {distribution: 'flat', size: 900}}, quantities: {q: '[x, x]'}",
        "priors: {x: {distribution: 'flat', size: 900}}, quantities: {q: 'x+x+x+x+x+x+x+x+x+x+x+x+x'}",
        "priors: {x: {distribution: 'flat', size: 900}}, sensitivity: {x: 1}, totals: {T: {weights: {x: 1,"
            + " flux: [[1,1],[1,1],[1,1],[1,1],[1,1],[1,1],[1,1],[1,1]]}}}"
      })
  void aSmallJobCannotClaimALargeArray(String changes) {
    var job = TestJobs.json(with(changes));
    var source = TestJobs.source(Map.of());
    var refusal =
        assertThrows(
            InvalidJobException.class,
            () -> JobReader.check(job, source, new JobLimits(1000, 10_000)));
    assertThat(refusal.pastLimit()).isTrue();
    assertThat(refusal.getMessage()).contains("the limit is");
  }
}
