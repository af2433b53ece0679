"""Real Chromium, whose microphone is a file. Any outside request or page error fails the test."""

import base64
import shutil
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from kiosk_rig import pcm, wav

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="chromium is not on the PATH")
PATIENCE = 40_000  # ms
expect.set_options(timeout=PATIENCE)

WATCH = """
addEventListener("securitypolicyviolation", (event) => reportError(`blocked ${event.blockedURI}`));
const ask = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
navigator.mediaDevices.getUserMedia = async (wanted) => {
  const stream = await ask(wanted);
  [window.track] = stream.getAudioTracks();
  return stream;
};
"""

# Chromium plays one file, in real time. To choose what is said when, and to get through 63
# pictures in seconds, this takes the place of the audio thread's port, and nothing else.
HURRY = """
const port = {};
Object.defineProperty(AudioWorkletNode.prototype, "port", { get: () => port });
window.listening = () => Boolean(port.onmessage);
window.clips = {};
window.say = (name) => {
  const bytes = Uint8Array.from(atob(clips[name]), (c) => c.charCodeAt(0));
  const samples = Float32Array.from(new Int16Array(bytes.buffer), (x) => x / 32768);
  for (let at = 0; at < samples.length && port.onmessage; at += 128) {
    port.onmessage({ data: samples.subarray(at, at + 128) });
  }
};
"""


@contextmanager
def browser(address, microphone=None, folder=None, allowed=True, size=(1024, 768)):
    """`microphone` is samples to loop through Chromium's own fake device. Without it, see `say`."""
    flags = ["--use-fake-device-for-media-stream", "--disable-gpu", "--disable-quic"]
    flags += ["--use-fake-ui-for-media-stream" if allowed else "--deny-permission-prompts"]
    if microphone is not None:
        (file := folder / "microphone.wav").write_bytes(wav(microphone))
        flags.append(f"--use-file-for-fake-audio-capture={file}")
    faults = []

    def check(request):
        if urlsplit(request.url).netloc != urlsplit(address).netloc:
            faults.append(f"outside request: {request.url}")

    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=CHROMIUM, args=flags)
        page = chromium.new_page(viewport={"width": size[0], "height": size[1]}, has_touch=True)
        page.set_default_timeout(PATIENCE)
        page.context.on("request", check)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.add_init_script(WATCH + (HURRY if microphone is None else ""))
        page.goto(address)
        yield page
        chromium.close()
    assert not faults


def say(page, name, samples):
    page.locator(".meter").wait_for()
    expect_listening(page)
    if not page.evaluate("(name) => name in clips", name):
        data = base64.b64encode(pcm(samples).tobytes()).decode()
        page.evaluate("([name, data]) => { clips[name] = data }", [name, data])
    page.evaluate("(name) => say(name)", name)


def expect_listening(page):
    # wait_for_function needs eval, which the page's policy forbids.
    wait = """async (patience) => {
      const end = performance.now() + patience;
      while (!listening() && performance.now() < end) await new Promise((r) => setTimeout(r, 5));
      return listening();
    }"""
    assert page.evaluate(wait, PATIENCE)


def tap(page, label):
    page.get_by_role("button", name=label, exact=True).last.tap()


def screen(page, name, item=None):
    at = "" if item is None else f'[data-item="{item}"]'
    expect(main := page.locator(f'main[data-screen="{name}"]{at}')).to_be_visible()
    return main
