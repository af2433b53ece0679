// The microphone, unprocessed and at its own rate. It is paused except inside `listen`.

import { Endpointer } from "./endpointer.js";
import { Levels } from "./levels.js";
import { toWav } from "./wav.js";

// Noise suppression takes a sibilant for noise.
const RAW = { noiseSuppression: false, echoCancellation: false, autoGainControl: false };
const UNMUTING = 0.1; // seconds dropped after a pause: they hold zeros, and the tap on the screen
const METER_RANGE = 40; // dB over the noise

/** Its message names a sentence: `denied`, `missing`, `silent` or `noisy`. */
export class MicrophoneError extends Error {}

let device;

async function open() {
  let stream;
  try {
    stream = await navigator.mediaDevices.getUserMedia({ audio: { ...RAW, channelCount: 1 } });
  } catch (error) {
    throw new MicrophoneError(error.name === "NotAllowedError" ? "denied" : "missing");
  }
  const [track] = stream.getAudioTracks();
  track.enabled = false;
  const context = new AudioContext({ sampleRate: track.getSettings().sampleRate });
  await context.audioWorklet.addModule("/capture.js");
  const mono = { channelCount: 1, channelCountMode: "explicit" };
  const node = new AudioWorkletNode(context, "capture", mono);
  const source = context.createMediaStreamSource(stream);
  source.connect(node).connect(context.destination); // the node's own output is silence
  return { track, context, source, port: node.port, levels: new Levels(context.sampleRate) };
}

/** Opens it, or opens it again if it was unplugged. */
export async function openMicrophone() {
  if (device?.track.readyState !== "live") {
    device?.context.close();
    device = undefined;
    device = await open();
  }
  device.context.resume();
}

/**
 * Resolves to one answer as a WAV file, or to null once `signal` aborts.
 *
 * `onlevel` gets the endpointer's state and a level from 0 to 1. After `patience` seconds with no
 * answer begun, `onstuck` gets a MicrophoneError; without it, the promise is rejected with that.
 */
export function listen({ signal, onlevel, onstuck, longest = 12, patience = 10 }) {
  const { track, context, port, levels } = device;
  const endpointer = new Endpointer(longest);
  const over = new AbortController();
  let seconds = 0;
  let noisy = false;

  return new Promise((resolve, reject) => {
    const settle = (how, value) => {
      track.enabled = false;
      port.onmessage = null;
      over.abort();
      how(value);
    };
    const unplugged = () => settle(reject, new MicrophoneError("missing"));
    if (signal?.aborted) return resolve(null);
    if (track.readyState !== "live") return unplugged();
    signal?.addEventListener("abort", () => settle(resolve, null), { signal: over.signal });
    track.addEventListener("ended", unplugged, { signal: over.signal });

    track.enabled = true;
    port.onmessage = ({ data }) => {
      seconds += data.length / context.sampleRate;
      if (seconds < UNMUTING) return;
      for (const frame of levels.frames(data)) {
        const answer = endpointer.push(frame)?.map((each) => each.samples);
        if (answer) return settle(resolve, toWav(answer, context.sampleRate));
        const level = (frame.db[0] - frame.noise[0]) / METER_RANGE;
        onlevel(endpointer.state, Math.min(Math.max(level, 0), 1));
      }
      if (seconds < patience || endpointer.state === "hearing") return;
      noisy ||= endpointer.state === "waiting";
      const stuck = new MicrophoneError(noisy ? "noisy" : "silent");
      if (onstuck) onstuck(stuck);
      else settle(reject, stuck);
    };
  });
}
