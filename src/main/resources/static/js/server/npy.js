/** Reads the .npy files that the service writes: float64, bool or UTF-32 text, in C order. */
export function parseNpy(buffer) {
  const view = new DataView(buffer);
  const [start, length] =
    view.getUint8(6) === 1 ? [10, view.getUint16(8, true)] : [12, view.getUint32(8, true)];
  const header = new TextDecoder().decode(new Uint8Array(buffer, start, length));
  const [, kind, width] = /'descr':\s*'.(\w)(\d+)'/.exec(header);
  const shape = (/'shape':\s*\((.*?)\)/.exec(header)[1].match(/\d+/g) ?? []).map(Number);
  const offset = start + length;
  if (kind === 'U') {
    return { shape, values: texts(new Uint32Array(buffer, offset), Number(width)) };
  }
  return { shape, values: new (kind === 'b' ? Uint8Array : Float64Array)(buffer, offset) };
}

function texts(codePoints, width) {
  return Array.from({ length: codePoints.length / width }, (_, i) => {
    let end = (i + 1) * width;
    while (end > i * width && codePoints[end - 1] === 0) {
      end--;
    }
    return String.fromCodePoint.apply(null, codePoints.subarray(i * width, end));
  });
}
