// Runs on the audio thread, and hands the page each block of samples as it is.

registerProcessor(
  "capture",
  class extends AudioWorkletProcessor {
    process([[samples]]) {
      if (samples) this.port.postMessage(samples);
      return true;
    }
  },
);
