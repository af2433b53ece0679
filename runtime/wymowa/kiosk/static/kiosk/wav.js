// Blocks of float samples to a 16-bit mono WAV file.

const HEADER = 44;

export function toWav(blocks, rate) {
  const size = 2 * blocks.reduce((sum, block) => sum + block.length, 0);
  const file = new DataView(new ArrayBuffer(HEADER + size));
  let at = 0;
  const text = (letters) => [...letters].forEach((c) => file.setUint8(at++, c.charCodeAt(0)));
  const int16 = (value) => file.setInt16((at += 2) - 2, value, true);
  const int32 = (value) => file.setInt32((at += 4) - 4, value, true);

  text("RIFF");
  int32(HEADER - 8 + size);
  text("WAVEfmt ");
  int32(16);
  [1, 1].forEach(int16); // PCM, one channel
  [rate, 2 * rate].forEach(int32); // samples and bytes a second
  [2, 16].forEach(int16); // bytes and bits a sample
  text("data");
  int32(size);
  for (const block of blocks) {
    for (const x of block) int16(Math.max(-32768, Math.min(32767, Math.round(x * 32768))));
  }
  return file.buffer;
}
