package org.backwind.linalg;

import java.lang.ref.Reference;
import org.backwind.model.Layout;
import org.bytedeco.javacpp.FloatPointer;
import org.nd4j.linalg.api.buffer.DataType;

/** A dense matrix of floats, off the heap. */
public final class FloatMatrix extends Strided<FloatMatrix, float[]> {
  private final FloatPointer pointer;

  private FloatMatrix(Layout layout) {
    super(layout);
    pointer = new FloatPointer(memory.start()).position(offset);
  }

  public static FloatMatrix zeros(int rows, int columns) {
    Memory memory = new Memory(DataType.FLOAT, (long) rows * columns);
    return new FloatMatrix(new Layout(memory, rows, columns));
  }

  public float get(int row, int column) {
    long index = index(row, column);
    try {
      return memory.floats(index).get(Memory.within(index));
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  public void set(int row, int column, float value) {
    long index = index(row, column);
    try {
      memory.floats(index).put(Memory.within(index), value);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  FloatPointer pointer() {
    memory.check();
    return pointer;
  }

  @Override
  FloatMatrix view(Layout layout) {
    return new FloatMatrix(layout);
  }

  @Override
  void transfer(long index, float[] array, int at, int count, boolean toHeap) {
    if (toHeap) {
      memory.floats(index).get(Memory.within(index), array, at, count);
    } else {
      memory.floats(index).put(Memory.within(index), array, at, count);
    }
  }
}
