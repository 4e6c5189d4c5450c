package org.backwind.inference.summary;

import java.util.Arrays;

/** The mean and sd of each element of a vector. They are NaN where they do not exist. */
public record Moments(double[] mean, double[] sd) {
  public static Moments missing(int size) {
    return new Moments(Numbers.missing(size), Numbers.missing(size));
  }

  Moments slice(int from, int to) {
    return new Moments(Arrays.copyOfRange(mean, from, to), Arrays.copyOfRange(sd, from, to));
  }

  /** Of draws that are laid out as draw × element. */
  static Moments of(double[] draws, int size) {
    int count = draws.length / size;
    double[] mean = mean(draws, size);
    double[] sd = new double[size];
    for (int at = 0; at < draws.length; at += size) {
      for (int i = 0; i < size; i++) {
        sd[i] += (draws[at + i] - mean[i]) * (draws[at + i] - mean[i]);
      }
    }
    Arrays.setAll(sd, i -> Math.sqrt(sd[i] / (count - 1)));
    return new Moments(mean, sd);
  }

  public static double[] mean(double[] draws, int size) {
    int count = draws.length / size;
    double[] mean = new double[size];
    for (int at = 0; at < draws.length; at += size) {
      for (int i = 0; i < size; i++) {
        mean[i] += draws[at + i];
      }
    }
    Arrays.setAll(mean, i -> mean[i] / count);
    return mean;
  }
}
