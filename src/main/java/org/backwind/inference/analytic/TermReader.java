package org.backwind.inference.analytic;

import java.util.Arrays;
import org.backwind.linalg.MatrixSource;
import org.backwind.linalg.SparseMatrix;
import org.backwind.linalg.SparseRow;

/** Reads some of a term's rows, in ascending order, on one thread. */
final class TermReader {
  private final Term term;
  private final MatrixSource matrix;
  private final int width;
  private final int end;
  private final double[] buffer;
  private final boolean shifted;
  private int first;
  private int count;

  /** Reads no row from {@code end} on, and as many at a time as fit the buffer. */
  TermReader(Term term, int end, double[] buffer) {
    this.term = term;
    this.end = end;
    this.buffer = buffer;
    matrix = term.matrix().get();
    width = matrix.columns();
    shifted = Arrays.stream(term.source().constant()).anyMatch(value -> value != 0);
  }

  /** A size of buffer that stays in cache, and holds at least one row. */
  static int bufferSize(Term term) {
    long values = (long) term.given().rows() * term.given().columns();
    return Math.max(term.given().columns(), (int) Math.min(values, 1 << 15));
  }

  /** Adds a row's slope in x to {@code into}, and returns its constant. */
  double addTo(int row, SparseRow into) {
    if (matrix instanceof SparseMatrix sparse) {
      if (term.offset() >= 0) {
        into.addShifted(sparse, row, term.offset());
      } else {
        for (int entry = sparse.start(row); entry < sparse.start(row + 1); entry++) {
          add(sparse.column(entry), sparse.value(entry), into);
        }
      }
      return shifted ? sparse.dot(row, term.source().constant()) : 0;
    }
    int at = load(row);
    for (int j = 0; j < width; j++) {
      add(j, buffer[at + j], into);
    }
    return constant(at);
  }

  /** The same into a dense row at {@code start}, whose place for this term may be known empty. */
  double addTo(int row, double[] into, int start, boolean empty) {
    int at = load(row);
    if (empty && term.offset() >= 0) {
      System.arraycopy(buffer, at, into, start + term.offset(), width);
    } else {
      SparseMatrix slope = term.source().slope();
      for (int j = 0; j < width; j++) {
        double value = buffer[at + j];
        for (int entry = slope.start(j); value != 0 && entry < slope.start(j + 1); entry++) {
          into[start + slope.column(entry)] += value * slope.value(entry);
        }
      }
    }
    return constant(at);
  }

  private void add(int column, double value, SparseRow into) {
    if (value != 0) {
      if (term.offset() >= 0) {
        into.add(term.offset() + column, value);
      } else {
        into.add(value, term.source().slope(), column);
      }
    }
  }

  private double constant(int at) {
    return shifted ? Term.dot(buffer, at, term.source().constant()) : 0;
  }

  /** Returns where a row starts in the buffer. */
  private int load(int row) {
    if (row >= first + count) {
      first = row;
      count = Math.min(end - row, buffer.length / Math.max(1, width));
      matrix.read(first, count, buffer);
    }
    return (row - first) * width;
  }
}
