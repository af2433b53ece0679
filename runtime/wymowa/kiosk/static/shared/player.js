// Playback from memory. A media element might cache a recording on disk.

let context;
let playing;

export function stopPlaying() {
  playing?.stop();
}

/** Plays a WAV file, or a part of it in seconds. Resolves to whether it was heard to its end. */
export async function play(wav, start = 0, end = undefined) {
  context ??= new AudioContext();
  const buffer = await context.decodeAudioData(wav.slice(0));
  stopPlaying();
  const source = new AudioBufferSourceNode(context, { buffer });
  playing = source;
  source.connect(context.destination);
  source.start(0, start, (end ?? buffer.duration) - start);
  await new Promise((resolve) => source.addEventListener("ended", resolve));
  return playing === source;
}
