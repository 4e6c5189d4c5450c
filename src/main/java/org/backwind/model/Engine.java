package org.backwind.model;

/** The engine that a job asks for. */
public enum Engine {
  AUTO,
  ANALYTIC,
  MCMC
}
