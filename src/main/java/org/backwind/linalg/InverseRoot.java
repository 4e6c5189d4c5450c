package org.backwind.linalg;

/** A matrix W with Wᵀ·W = A⁻¹, for a positive definite A. Vectors are held as rows. */
public interface InverseRoot {
  /** v ← W·v. */
  void apply(Matrix vectors);

  /** v ← Wᵀ·v. */
  void applyTransposed(Matrix vectors);

  /** The diagonal of A⁻¹. */
  double[] inverseDiagonal();

  /** log det A. */
  double logDeterminant();

  /** W = L⁻¹, which overwrites the lower triangle L with L·Lᵀ = A. */
  static InverseRoot ofFactor(Matrix factor) {
    double logDeterminant = Cholesky.logDeterminant(factor);
    Cholesky.invert(factor);
    return new InverseRoot() {
      @Override
      public void apply(Matrix vectors) {
        Tiled.trmm(factor, vectors.t());
      }

      @Override
      public void applyTransposed(Matrix vectors) {
        Tiled.trmm(factor.t(), vectors.t());
      }

      @Override
      public double[] inverseDiagonal() {
        return factor.t().rowSquares();
      }

      @Override
      public double logDeterminant() {
        return logDeterminant;
      }
    };
  }
}
